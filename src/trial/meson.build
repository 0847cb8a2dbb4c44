sources += files(
  'evaluator.c',
  'log.c',
  'target.c',
)
