sources += files(
  'bernoulli.c',
  'bernoulli_logit.c',
  'binomial.c',
  'categorical_logit.c',
  'counts.c',
  'family.c',
  'listed.c',
  'normal.c',
  'poisson.c',
  'student_t.c',
)
subdir('mixture')
