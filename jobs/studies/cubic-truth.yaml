# Sloman et al. (2022), footnote 7: the bias returns one degree up, with a cubic truth and a quadratic model.
seed: 1
experiments: 1000
steps: 100
inference: exact

inputs:
  x: uniform(0, 100)

truths:
  cubic:
    b0: normal(0, 100)
    b1: normal(0, 10)
    b2: normal(0, 0.1)
    b3: normal(0, 0.001)
    y: normal(b0 + b1*x + b2*x^2 + b3*x^3, 100)

models:
  quadratic:
    b0: normal(0, 100)
    b1: normal(0, 10)
    b2: normal(0, 0.1)
    sigma: 100
    y: normal(b0 + b1*x + b2*x^2, sigma)

conditions:
  - design: [adaptive, random]
    model.sigma: [100, 1000]
