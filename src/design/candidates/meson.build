sources += files(
  'openings.c',
  'refine.c',
  'set.c',
  'shortlist.c',
  'unit_cube.c',
)
