sources += files(
  'chance_inputs.c',
  'holdout.c',
  'learner.c',
  'places.c',
  'plan.c',
  'prior_check.c',
  'record.c',
  'recorder.c',
  'simulator.c',
  'test_sets.c',
)
