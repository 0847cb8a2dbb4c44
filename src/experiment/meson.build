sources += files(
  'learner.c',
  'places.c',
  'plan.c',
  'prior_check.c',
  'record.c',
  'recorder.c',
  'simulator.c',
)
