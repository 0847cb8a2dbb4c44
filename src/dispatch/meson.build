sources += files(
  'engine.c',
  'master.c',
  'schedule.c',
  'team.c',
  'worker.c',
)
