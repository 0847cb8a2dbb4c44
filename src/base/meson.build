sources += files(
  'error.c',
  'memory.c',
  'monitor.c',
  'signals.c',
)
