sources += files(
  'belief.c',
  'kinds.c',
  'one_of.c',
  'posterior.c',
  'with_states.c',
)
subdir('conjugate')
subdir('nested')
subdir('sample')
