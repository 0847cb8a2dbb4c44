sources += files(
  'axis.c',
  'candidates.c',
  'checks.c',
  'condition.c',
  'crossing.c',
  'fields.c',
  'focus.c',
  'load.c',
  'settings.c',
  'source.c',
  'variables.c',
)
subdir('compile')
subdir('csv')
subdir('yaml')
