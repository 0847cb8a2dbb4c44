sources += files(
  'fit.c',
  'report.c',
  'warnings.c',
)
