sources += files(
  'chances.c',
  'moments.c',
  'predictive.c',
  'quantized.c',
  'tables.c',
)
