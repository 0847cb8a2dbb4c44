sources += files(
  'binary.c',
  'binomial.c',
  'chances.c',
  'locations.c',
  'moments.c',
  'predictive.c',
  'quantized.c',
  'tables.c',
)
