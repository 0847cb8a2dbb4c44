sources += files(
  'rounding.c',
  'rows.c',
  'summary.c',
  'tables.c',
  'tally.c',
)
