sources += files(
  'learner.c',
  'places.c',
  'plan.c',
  'record.c',
  'recorder.c',
  'simulator.c',
  'trial_draws.c',
)
