sources += files(
  'compile.c',
  'run.c',
)
