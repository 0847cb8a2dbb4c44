sources += files(
  'best_fit.c',
  'descent.c',
  'formula.c',
  'nested.c',
  'objective.c',
  'projection.c',
  'search.c',
  'slopes.c',
  'support.c',
)
