# Kinds of wrongness that were first run after the robust design's constants were fixed.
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
  - {name: saturating_counts, truth: saturating_counts, model: log_linear, inference: particles, particles: 1000}
  - {name: growing_noise, truth: growing_noise, model: line_with_noise, inference: particles, particles: 1000}
