sources += files(
  'team.c',
  'worker.c',
  'workers.c',
)
