# With Figure 1, the cubic truth, classification and preference, the problems on which the robust design was tuned.
seed: 1
experiments: 1000
steps: 100
inference: exact

inputs:
  x: uniform(0, 100)

truths:
  curve:
    b0: normal(0, 100)
    b1: normal(0, 10)
    b2: normal(0, 0.03)
    y: normal(b0 + b1*x + b2*x^2, 100)
  bump:
    b0: normal(0, 100)
    b1: normal(0, 10)
    height: normal(0, 400)
    place: uniform(0, 100)
    y: normal(b0 + b1*x + height * exp(-(x - place)^2 / 32), 100)
  decay:
    b0: normal(0, 100)
    b1: normal(0, 10)
    height: normal(0, 150)
    y: normal(b0 + b1*x + height * exp(-x / 15), 100)
  saddle:
    inputs: {u: 'uniform(-1, 1)', v: 'uniform(-1, 1)'}
    b0: normal(0, 3)
    b1: normal(0, 3)
    b2: normal(0, 3)
    size: normal(0, 1)
    bend: 1
    y: normal(b0 + b1*u + b2*v + bend * size * (u*v + u^2), 1)
  threshold:
    b0: normal(0, 100)
    b1: normal(0, 10)
    y: bernoulli_logit(b0 + b1*x)

models:
  line:
    b0: normal(0, 100)
    b1: normal(0, 10)
    y: normal(b0 + b1*x, 100)
  plane:
    b0: normal(0, 3)
    b1: normal(0, 3)
    b2: normal(0, 3)
    y: normal(b0 + b1*u + b2*v, 1)
  threshold:
    b0: normal(0, 100)
    b1: normal(0, 10)
    y: bernoulli_logit(b0 + b1*x)

conditions:
  - {name: right_line, truth: curve, model: line, truth.b2: 0}
  - {name: slight_curve, truth: curve, model: line, truth.b2: 'normal(0, 0.01)'}
  - {name: curve, truth: curve, model: line}
  - {name: bump, truth: bump, model: line}
  - {name: decay, truth: decay, model: line}
  - {name: right_plane, truth: saddle, model: plane, truth.bend: 0, candidates: 15}
  - {name: saddle, truth: saddle, model: plane, candidates: 15}
  - {name: right_threshold, truth: threshold, model: threshold, inference: particles}
