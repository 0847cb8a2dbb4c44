sources += files(
  'bounds.c',
  'compile.c',
  'outer.c',
  'pass.c',
  'program.c',
)
