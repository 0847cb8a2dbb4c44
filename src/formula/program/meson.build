sources += files(
  'compile.c',
  'program.c',
  'run.c',
)
