sources += files(
  'evaluator.c',
  'target.c',
)
