# Made format-1.h5, and must resume it for ever. It uses every result variable, a table, and an override.
seed: 7
experiments: 3
steps: 2
particles: 50
rate_halvings: 1
inputs: inputs.csv
truths:
  line:
    slope: normal(0, 1)
    y: normal(slope*x, 1)
models:
  line:
    slope: normal(0, 1)
    noise: 1
    y: normal(slope*x, noise)
  level:
    height: uniform(-2, 2)
    y: normal(height, 1)
  either:
    one_of: [line, level]
conditions:
  - {name: exact, model: line, inference: exact, model.noise: 2}
  - {name: members, model: either, design: random, learning_rate: safebayes}
