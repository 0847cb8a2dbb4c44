sources += files(
  'cells.c',
  'layers.c',
  'mixture.c',
  'panels.c',
  'reducer.c',
)
