sources += files(
  'belief.c',
  'kinds.c',
  'one_of.c',
  'posterior.c',
)
subdir('conjugate')
subdir('nested')
subdir('sample')
