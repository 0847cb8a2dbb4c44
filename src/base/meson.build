sources += files(
  'error.c',
  'memory.c',
)
