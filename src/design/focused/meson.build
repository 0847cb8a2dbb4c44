sources += files(
  'focused.c',
  'groups.c',
  'linear.c',
  'sampled.c',
)
