sources += files(
  'distribution.c',
  'gamma.c',
  'gauss.c',
  'matrix.c',
  'multivariate_t.c',
  'quantile.c',
  'stream.c',
  'weighted.c',
)
