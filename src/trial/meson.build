sources += files(
  'evaluator.c',
  'input_sums.c',
  'log.c',
  'states.c',
)
