sources += files(
  'channel.c',
  'evidence.c',
  'exploration.c',
  'guard.c',
  'nugget.c',
  'prediction.c',
  'robust.c',
  'tangent.c',
  'waves.c',
  'workspace.c',
)
