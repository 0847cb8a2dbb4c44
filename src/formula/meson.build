sources += files(
  'builder.c',
  'callee.c',
  'graph.c',
  'lexer.c',
  'scope.c',
  'syntax.c',
)
subdir('program')
