sources += files(
  'chart.c',
  'matrix.c',
  'predictive.c',
  'predictive_table.c',
  'representative.c',
  'robust.c',
  'robust_channel.c',
  'robust_misfit.c',
  'robust_reading.c',
  'robust_tangent.c',
  'sampler.c',
  'shortlist.c',
)
