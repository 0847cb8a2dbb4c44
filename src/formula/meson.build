sources += files(
  'program_run.c',
  'program_compile.c',
  'graph.c',
  'builder.c',
  'callee.c',
  'index.c',
  'lexer.c',
  'nearest.c',
  'number.c',
  'scope.c',
  'syntax.c',
  'text.c',
)
