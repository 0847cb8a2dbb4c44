sources += files(
  'engine.c',
  'master.c',
  'queue.c',
  'schedule.c',
)
if mpi.found()
  subdir('mpi')
else
  sources += files('without_mpi.c')
endif
