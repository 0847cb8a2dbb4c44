sources += files(
  'variables.c',
)
