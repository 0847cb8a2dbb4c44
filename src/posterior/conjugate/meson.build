sources += files(
  'exact.c',
  'features.c',
  'quantities.c',
  'regression.c',
  'risk.c',
  'vectors.c',
)
