sources += files(
  'gauss.c',
  'stream.c',
  'distribution.c',
  'quantile.c',
)
