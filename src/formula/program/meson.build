sources += files(
  'bounds.c',
  'compile.c',
  'pass.c',
  'program.c',
)
