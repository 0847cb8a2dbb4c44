# Each step counts the dead in a fresh group of 50 at a time t. The model gives everyone the same death rate.
# In the varied truth the rates are exponentially distributed about that mean, so the hardy linger.
seed: 1
experiments: 1000
steps: 4

inputs:
  t: uniform(0, 3)

truths:
  alike:
    rate: lognormal(0, 0.4)
    y: binomial(50, 1 - exp(-rate * t))
  varied:
    rate: lognormal(0, 0.4)
    y: binomial(50, 1 - 1 / (1 + rate * t))

models:
  alike:
    rate: lognormal(0, 0.4)
    y: binomial(50, 1 - exp(-rate * t))

conditions:
  - truth: [alike, varied]
    design: [adaptive, random]
