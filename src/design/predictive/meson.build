sources += files(
  'outcomes.c',
  'predictive.c',
)
