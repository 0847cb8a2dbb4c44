sources += files(
  'stream.c',
  'distribution.c',
  'quantile.c',
)
