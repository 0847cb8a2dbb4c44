# An adaptive questionnaire whose items are answered on five levels, scored by Samejima's graded response model.
# The careless respondent answers one item in ten without reading it.
#
# graded-items.csv is simulated, not a real bank: from NumPy's RandomState(1), 100 discriminations lognormal(0.5, 0.3),
# 100 centres normal(0, 1), and 100 × 3 gaps between thresholds uniform(0.4, 1.2), rounded to two decimals.
seed: 1
experiments: 1000
steps: 12
inference: grid
grid_points: 1001
repeats: false

inputs: graded-items.csv

truths:
  attentive: &attentive
    trait: normal(0, 1)
    y: ordered_logistic(a * trait, a * b1, a * b2, a * b3, a * b4)
  careless:
    trait: normal(0, 1)
    y: >-
      mixture(0.9, ordered_logistic(a * trait, a * b1, a * b2, a * b3, a * b4),
              0.1, categorical_logit(0, 0, 0, 0, 0))

models:
  graded: *attentive

conditions:
  - truth: [attentive, careless]
    design: [adaptive, random]
