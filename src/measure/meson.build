sources += files(
  'pilot.c',
  'quadrature.c',
  'risks.c',
  'test_set_builder.c',
  'truth.c',
)
subdir('best_fit')
subdir('misfit')
