# With the shipped studies, the problems on which the robust design was developed.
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
  fading:
    height: uniform(5, 15)
    speed: lognormal(-3.5, 0.4)
    floor: 0
    y: normal(floor + height * exp(-speed * x), 1)
  five_inputs:
    inputs: {p: 'normal(0, 1)', q: 'normal(0, 1)', r: 'normal(0, 1)', s: 'normal(0, 1)', t: 'normal(0, 1)'}
    b: normal(0, 2)
    bend: 0
    y: normal(b * (p - q + r) + s + bend * (p*q + tanh(2*t)), 1)
  odds:
    b0: normal(0, 1)
    b1: normal(0, 3)
    bend: 0
    u: (x - 50) / 50
    y: bernoulli_logit(b0 + b1*u + bend * u^2)
  classes:
    b1: normal(0, 3)
    b2: normal(0, 3)
    bend: 0
    u: (x - 50) / 50
    y: categorical_logit(0, b1*u, b2*u + bend * u^3)

models:
  fading:
    height: uniform(2, 25)
    speed: lognormal(-3.5, 0.7)
    y: normal(height * exp(-speed * x), 1)
  five_slopes:
    bp: normal(0, 2)
    bq: normal(0, 2)
    br: normal(0, 2)
    bs: normal(0, 2)
    bt: normal(0, 2)
    y: normal(bp*p + bq*q + br*r + bs*s + bt*t, 1)
  odds:
    b0: normal(0, 1)
    b1: normal(0, 3)
    y: bernoulli_logit(b0 + b1 * (x - 50) / 50)
  classes:
    b1: normal(0, 3)
    b2: normal(0, 3)
    u: (x - 50) / 50
    y: categorical_logit(0, b1*u, b2*u)
  line:
    b0: normal(0, 100)
    b1: normal(0, 10)
    y: normal(b0 + b1*x, 100)
  plane:
    b0: normal(0, 3)
    b1: normal(0, 3)
    b2: normal(0, 3)
    y: normal(b0 + b1*u + b2*v, 1)

conditions:
  - {name: right_line, truth: curve, model: line, truth.b2: 0}
  - {name: slight_curve, truth: curve, model: line, truth.b2: 'normal(0, 0.01)'}
  - {name: curve, truth: curve, model: line}
  - {name: fixed_curve, truth: curve, model: line, truth.b2: 0.03}
  - {name: bump, truth: bump, model: line}
  - {name: decay, truth: decay, model: line}
  - {name: right_plane, truth: saddle, model: plane, truth.bend: 0, candidates: 15}
  - {name: saddle, truth: saddle, model: plane, candidates: 15}
  - {name: fading, truth: fading, model: fading, truth.floor: [0, 2], inference: particles, particles: 500}
  - {name: five_inputs, truth: five_inputs, model: five_slopes, truth.bend: [0, 0.5]}
  - {name: odds, truth: odds, model: odds, truth.bend: [0, 3], inference: particles, particles: 500}
  - {name: classes, truth: classes, model: classes, truth.bend: [0, 6], inference: particles, particles: 500}
