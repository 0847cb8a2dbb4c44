sources += files(
  'cache.c',
  'child.c',
  'error.c',
  'guard.c',
  'index.c',
  'memory.c',
  'monitor.c',
  'nearest.c',
  'number.c',
  'signals.c',
  'text.c',
)
