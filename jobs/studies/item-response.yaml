# An adaptive test that asks no item twice, scored by the two-parameter logistic model.
# The guessing examinee gets a quarter of the items that they cannot solve right anyway.
#
# items.csv is simulated, not a real bank: from NumPy's RandomState(1), 200 discriminations lognormal(0.2, 0.3)
# and then 200 difficulties normal(0, 1.2), rounded to two decimals.
seed: 1
experiments: 1000
steps: 30
inference: grid
grid_points: 1001
repeats: false

inputs: items.csv

truths:
  honest:
    ability: normal(0, 1)
    y: bernoulli_logit(discrimination * (ability - difficulty))
  guessing:
    ability: normal(0, 1)
    y: bernoulli(0.25 + 0.75 * logistic(discrimination * (ability - difficulty)))

models:
  two_parameter:
    ability: normal(0, 1)
    y: bernoulli_logit(discrimination * (ability - difficulty))

conditions:
  - truth: [honest, guessing]
    design: [adaptive, random]
