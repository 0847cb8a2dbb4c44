sources += files(
  'focused.c',
  'groups.c',
  'linear.c',
  'normal_bound.c',
  'quasi_random.c',
  'sampled.c',
)
