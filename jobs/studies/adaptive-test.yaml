# A test that ends once ability is known to a posterior SD of 0.3, or after 60 items. y = 1 is a right answer.
# `greedy` always asks the most informative item, so a few items are seen by nearly everyone. `guarded` limits that
# exposure: it draws its item from the 40 most informative that are left.
#
# items.csv is simulated: see item-response.yaml.
experiments: 1000
steps: 60
inference: grid
grid_points: 401
inputs: items.csv
repeats: false
focus: ability
stop: sd(ability) <= 0.3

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

designs:
  greedy:
    like: adaptive
  guarded:
    choices: 40
    allowed: rank(-information()) <= choices
    score: random()

conditions:
  - truth: [honest, guessing]
    design: [greedy, guarded, random]
