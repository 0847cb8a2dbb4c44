sources += files(
  'builder.c',
  'callee.c',
  'chance.c',
  'graph.c',
  'interval.c',
  'lexer.c',
  'rewrite.c',
  'scope.c',
  'sum.c',
  'syntax.c',
)
subdir('program')
