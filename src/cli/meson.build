sources += files(
  'check.c',
  'history.c',
  'job.c',
  'main.c',
  'merge.c',
  'options.c',
  'progress.c',
  'run.c',
  'table.c',
  'timing.c',
)
subdir('fit')
subdir('summary')
