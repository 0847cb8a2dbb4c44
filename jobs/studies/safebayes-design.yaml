# Does SafeBayes repair active learning bias? Figure 1 of Sloman et al. (2022), with the wrong model (linear)
# and the right one (quadratic), under each design, with and without a learnt learning rate.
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
    y: normal(b0 + b1*x, 100)
  quadratic:
    b0: normal(0, 100)
    b1: normal(0, 10)
    b2: normal(0, 0.1)
    y: normal(b0 + b1*x + b2*x^2, 100)

conditions:
  - name: bayes
    model: [linear, quadratic]
    design: [adaptive, random]
  - name: safebayes
    model: [linear, quadratic]
    design: [adaptive, random]
    learning_rate: safebayes
