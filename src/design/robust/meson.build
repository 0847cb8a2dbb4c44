sources += files(
  'channel.c',
  'guard.c',
  'misfit.c',
  'nugget.c',
  'reading.c',
  'robust.c',
  'tangent.c',
  'waves.c',
)
