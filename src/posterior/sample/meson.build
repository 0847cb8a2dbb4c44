sources += files(
  'affine.c',
  'grid.c',
  'information.c',
  'likelihood.c',
  'replay.c',
  'risk.c',
  'sample.c',
  'single.c',
  'summary.c',
  'weights.c',
  'workspace.c',
)
subdir('particles')
subdir('tables')
