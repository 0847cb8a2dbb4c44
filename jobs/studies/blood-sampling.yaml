# When to draw five blood samples after a dose by mouth, to learn a patient's clearance. The model has one compartment.
# The assay errs by 15%, and reports anything under 0.5 mg/L as that limit. Times must rise.
# In the deep truth some of the drug is held in tissue, and returns slowly. The values are made up, for a typical small drug.
seed: 1
experiments: 200
steps: 5
focus: clearance
allowed: t > previous(t, 0)

inputs:
  t: choice(0.25, 0.5, 1, 2, 3, 4, 6, 9, 12, 18, 24, 36, 48) # hours

truths:
  one_compartment: &one_compartment
    dose: 300 # mg
    clearance: lognormal(log(3), 0.4) # L/h
    volume: lognormal(log(30), 0.2) # L
    head_start: lognormal(log(1.2), 0.5) # by how much absorption outpaces elimination, 1/h
    elimination: clearance / volume
    absorbed: (1 + elimination / head_start) * (1 - exp(-head_start * t))
    log_level: log(dose / volume * absorbed) - elimination * t
    y: censored(lognormal(log_level, 0.15), 0.5, inf)
  deep:
    <<: *one_compartment
    # Two rates, with the same area under the curve, so that the clearance is still the dose over that area.
    log_level: >-
      log(dose / volume * (1 - exp(-head_start * t))
          * (0.9 * (1 + 1.5 * elimination / head_start) * exp(-1.5 * elimination * t)
             + 0.1 * (1 + 0.25 * elimination / head_start) * exp(-0.25 * elimination * t)))

models:
  one_compartment: *one_compartment

designs:
  # `adaptive` looks one sample ahead, so it may go to the last hour at once, and then has to stop.
  paced:
    like: adaptive
    allowed: t <= 0.6 * 3^(step - 1)
  routine:
    next: 1.5 * 2^(step - 1)

baseline: routine

conditions:
  - truth: [one_compartment, deep]
    design: [adaptive, paced, routine]
