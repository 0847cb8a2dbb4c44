sources += files(
  'cell.c',
  'header.c',
  'observations.c',
  'records.c',
  'rows.c',
)
