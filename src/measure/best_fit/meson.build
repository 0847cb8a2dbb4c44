sources += files(
  'best_fit.c',
  'descent.c',
  'formula.c',
  'loss.c',
  'nested.c',
  'objective.c',
  'projection.c',
  'search.c',
  'slopes.c',
  'support.c',
)
