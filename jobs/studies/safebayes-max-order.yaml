# Grünwald and van Ommen (2015): the more orders Bayes may choose from, the worse and the longer it overfits,
# but only when the model is wrong. The truths are those of safebayes.yaml.
seed: 1
experiments: 1000
steps: 400
design: random
record: [squared_risk, selected, learning_rate]

inputs:
  x: uniform(-1, 1)

truths:
  correct:
    y: normal(0, sqrt(0.025))
  wrong:
    inputs:
      x: mixture(0.5, 0, 0.5, uniform(-1, 1))
    y: normal(0, if(x == 0, 0, sqrt(0.05)))

models:
  up_to_10:
    nested:
      basis: legendre(x)
      max_order: 10
      order_prior: uniform
      coefficient_variance: 10
      noise_variance: inv_gamma(1, 0.025)
  up_to_25:
    nested:
      basis: legendre(x)
      max_order: 25
      order_prior: uniform
      coefficient_variance: 10
      noise_variance: inv_gamma(1, 0.025)
  up_to_50:
    nested:
      basis: legendre(x)
      max_order: 50
      order_prior: uniform
      coefficient_variance: 10
      noise_variance: inv_gamma(1, 0.025)
  up_to_100:
    nested:
      basis: legendre(x)
      max_order: 100
      order_prior: uniform
      coefficient_variance: 10
      noise_variance: inv_gamma(1, 0.025)

conditions:
  - name: bayes
    truth: [correct, wrong]
    model: [up_to_10, up_to_25, up_to_50, up_to_100]
  - name: safebayes
    truth: [wrong]
    model: [up_to_10, up_to_25, up_to_50, up_to_100]
    learning_rate: safebayes
