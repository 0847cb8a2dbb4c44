sources += files(
  'belief.c',
  'one_of.c',
  'posterior.c',
)
subdir('conjugate')
subdir('nested')
subdir('sample')
