sources += files(
  'axis.c',
  'candidates.c',
  'checks.c',
  'condition.c',
  'condition_list.c',
  'crossing.c',
  'fields.c',
  'focus.c',
  'load.c',
  'settings.c',
  'source.c',
  'stress.c',
  'variables.c',
)
subdir('compile')
subdir('csv')
subdir('yaml')
