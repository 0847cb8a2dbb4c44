sources += files(
  'joint_rule.c',
  'pilot.c',
  'quadrature.c',
  'test_set_builder.c',
  'truth.c',
  'truth_misfit.c',
)
subdir('best_fit')
subdir('misfit')
