sources += files(
  'data_warnings.c',
  'draws_file.c',
  'fit.c',
  'json.c',
  'posterior_warnings.c',
  'report.c',
  'request.c',
  'text.c',
)
