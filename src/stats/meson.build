sources += files(
  'distribution.c',
  'gamma.c',
  'gauss.c',
  'matrix.c',
  'quantile.c',
  'stream.c',
  'weighted.c',
)
