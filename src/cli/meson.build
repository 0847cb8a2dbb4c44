sources += files(
  'check.c',
  'history.c',
  'job.c',
  'main.c',
  'merge.c',
  'options.c',
  'progress.c',
  'rounding.c',
  'run.c',
  'summary.c',
  'table.c',
  'tally.c',
  'timing.c',
)
subdir('fit')
