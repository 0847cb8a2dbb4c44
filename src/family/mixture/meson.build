sources += files(
  'layers.c',
  'mixture.c',
  'panels.c',
  'reducer.c',
)
