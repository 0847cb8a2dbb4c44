sources += files(
  'adaptive.c',
  'design.c',
  'discriminate.c',
  'fixed.c',
  'random.c',
  'representative.c',
  'sampler.c',
  'written.c',
)
subdir('candidates')
subdir('focused')
subdir('predictive')
subdir('robust')
subdir('protocol')
