sources += files(
  'distribution.c',
  'gauss.c',
  'matrix.c',
  'quantile.c',
  'stream.c',
  'weighted.c',
)
