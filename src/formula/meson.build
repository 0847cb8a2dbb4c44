sources += files(
  'builder.c',
  'callee.c',
  'chance.c',
  'graph.c',
  'lexer.c',
  'rewrite.c',
  'scope.c',
  'sum.c',
  'syntax.c',
)
subdir('program')
