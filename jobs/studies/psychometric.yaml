# A two-alternative detection task, as in ADOpy. The model assumes errors on 4% of the easiest trials;
# the inattentive observer makes 10 to 20%.
seed: 1
experiments: 1000
steps: 100

inputs:
  x: grid(-26, 52, 100)

truths:
  attentive:
    threshold: uniform(-10, 36)
    slope: uniform(0.2, 2)
    y: bernoulli(0.5 + 0.46 * logistic(slope * (x - threshold)))
  inattentive:
    threshold: uniform(-10, 36)
    slope: uniform(0.2, 2)
    lapse: uniform(0.1, 0.2)
    y: bernoulli(0.5 + (0.5 - lapse) * logistic(slope * (x - threshold)))

models:
  logistic_curve:
    threshold: uniform(-20, 46)
    slope: uniform(0.05, 2.5)
    y: bernoulli(0.5 + 0.46 * logistic(slope * (x - threshold)))

conditions:
  - truth: [attentive, inattentive]
    design: [adaptive, random]
