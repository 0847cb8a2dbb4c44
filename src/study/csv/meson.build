sources += files(
  'cell.c',
  'header.c',
  'lookup.c',
  'observations.c',
  'records.c',
  'row_names.c',
  'rows.c',
  'selection.c',
)
