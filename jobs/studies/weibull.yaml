# Contrast detection with a Weibull curve on a grid, as in QUEST+. Contrast and threshold are in dB.
# The shallow observer's slope lies below every slope that the model allows.
seed: 1
experiments: 1000
steps: 64
inference: grid

inputs:
  contrast: grid(-40, 0, 41)

truths:
  steep:
    threshold: grid(-40, 0, 41)
    slope: grid(2, 5, 7)
    lapse: grid(0, 0.04, 5)
    y: bernoulli(1 - lapse - (0.5 - lapse) * exp(-10^(slope * (contrast - threshold) / 20)))
  shallow:
    threshold: grid(-40, 0, 41)
    slope: uniform(0.5, 1)
    lapse: grid(0, 0.04, 5)
    y: bernoulli(1 - lapse - (0.5 - lapse) * exp(-10^(slope * (contrast - threshold) / 20)))

models:
  weibull:
    threshold: grid(-40, 0, 41)
    slope: grid(2, 5, 7)
    lapse: grid(0, 0.04, 5)
    y: bernoulli(1 - lapse - (0.5 - lapse) * exp(-10^(slope * (contrast - threshold) / 20)))

conditions:
  - truth: [steep, shallow]
    design: [adaptive, random]
