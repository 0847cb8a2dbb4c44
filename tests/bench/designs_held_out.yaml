# Kinds of wrongness that were first run after the robust design's constants were fixed. Only growing_noise
# has led to a change since: the cube root in the residuals of the noise.
seed: 1
experiments: 1000
steps: 100
inference: exact

inputs:
  x: uniform(0, 100)

truths:
  kink:
    b0: normal(0, 100)
    b1: normal(0, 10)
    turn: normal(0, 10)
    place: uniform(20, 80)
    y: normal(b0 + b1*x + turn * max(x - place, 0), 100)
  wave:
    b0: normal(0, 100)
    b1: normal(0, 10)
    height: normal(0, 150)
    period: uniform(10, 60)
    phase: uniform(0, 2*pi)
    y: normal(b0 + b1*x + height * sin(2*pi*x / period + phase), 100)
  jump:
    b0: normal(0, 100)
    b1: normal(0, 10)
    height: normal(0, 300)
    place: uniform(10, 90)
    y: normal(b0 + b1*x + if(x > place, height, 0), 100)
  skewed:
    inputs:
      x: exponential(0.05)
    b0: normal(0, 100)
    b1: normal(0, 10)
    b2: normal(0, 0.1)
    y: normal(b0 + b1*x + b2*x^2, 100)
  cusp:
    b0: normal(0, 100)
    b1: normal(0, 10)
    depth: normal(0, 60)
    place: uniform(0, 100)
    y: normal(b0 + b1*x + depth * sqrt(abs(x - place)), 100)
  cliff:
    inputs: {u: 'uniform(-1, 1)', v: 'beta(2, 5)'}
    b0: normal(0, 3)
    b1: normal(0, 3)
    b2: normal(0, 3)
    height: normal(0, 2)
    y: normal(b0 + b1*u + b2*v + if(u + v > 0.7, height, 0), 1)
  wavy_odds:
    b0: normal(0, 1)
    b1: normal(0, 3)
    height: normal(0, 1.5)
    y: bernoulli_logit(b0 + b1 * (x - 50) / 50 + height * sin(x / 8))
  saturating_counts:
    b0: normal(1, 0.5)
    b1: normal(1, 0.5)
    y: poisson(exp(b0 + b1 * tanh(x / 30)))
  growing_noise:
    b0: normal(0, 100)
    b1: normal(0, 10)
    y: student_t(5, b0 + b1*x, 20 + (x - 50)^2 / 15)

models:
  line:
    b0: normal(0, 100)
    b1: normal(0, 10)
    y: normal(b0 + b1*x, 100)
  parabola:
    b0: normal(0, 100)
    b1: normal(0, 10)
    b2: normal(0, 0.1)
    y: normal(b0 + b1*x + b2*x^2, 100)
  plane:
    b0: normal(0, 3)
    b1: normal(0, 3)
    b2: normal(0, 3)
    y: normal(b0 + b1*u + b2*v, 1)
  odds:
    b0: normal(0, 1)
    b1: normal(0, 3)
    y: bernoulli_logit(b0 + b1 * (x - 50) / 50)
  log_linear:
    b0: normal(1, 1)
    b1: normal(1, 1)
    y: poisson(exp(b0 + b1 * x / 100))
  line_with_noise:
    b0: normal(0, 100)
    b1: normal(0, 10)
    sigma: lognormal(4.5, 1)
    y: normal(b0 + b1*x, sigma)

conditions:
  - truth: [kink, wave, jump, skewed]
    model: [line, parabola]
  - {name: skewed_even_candidates, truth: skewed, model: line, candidates: {x: 'grid(0, 150, 76)'}}
  - {name: cusp, truth: cusp, model: line}
  - {name: cliff, truth: cliff, model: plane, candidates: 15}
  - {name: wavy_odds, truth: wavy_odds, model: odds, inference: particles, particles: 500}
  - {name: saturating_counts, truth: saturating_counts, model: log_linear, inference: particles, particles: 500}
  - {name: growing_noise, truth: growing_noise, model: line_with_noise, inference: particles, particles: 500}
