# How much noise is enough? The straight line of Sloman et al. (2022), Figure 1, assumes ever more of it,
# while the truth's stays at 100. Compare risk as well as alb: more noise also worsens the best fit.
seed: 1
experiments: 1000
steps: 100
inference: exact

inputs:
  x: uniform(0, 100)

truths:
  quadratic:
    b0: normal(0, 100)
    b1: normal(0, 10)
    b2: normal(0, 0.1)
    y: normal(b0 + b1*x + b2*x^2, 100)

models:
  linear:
    b0: normal(0, 100)
    b1: normal(0, 10)
    sigma: 100
    y: normal(b0 + b1*x, sigma)

conditions:
  - design: [adaptive, random]
    model.sigma: [100, 125, 150, 200, 250, 300, 400, 600, 1000, 2000, 3000]
