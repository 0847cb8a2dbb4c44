# Made format-2.h5, and must resume it for ever. It uses what format 2 added: a protocol, a focus, a misfit, a baseline.
seed: 7
experiments: 3
steps: 3
particles: 50
baseline: fixed
focus: slope
record: [risk, candidate, posterior_mean, estimate, unreliable]
inputs: inputs.csv
models:
  line:
    slope: normal(0, 1)
    y: normal(slope*x, 1)
conditions:
  - {name: stopping, stop: step >= 2}
  - {name: stressed, design: fixed, inference: exact, misfit: lapses, misfit_size: 0.01}
