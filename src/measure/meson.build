sources += files(
  'best_fit.c',
  'best_fit_descent.c',
  'best_fit_formula.c',
  'best_fit_loss.c',
  'best_fit_nested.c',
  'best_fit_objective.c',
  'best_fit_projection.c',
  'best_fit_search.c',
  'best_fit_slopes.c',
  'best_fit_support.c',
)
