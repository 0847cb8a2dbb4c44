sources += files(
  'bernoulli.c',
  'bernoulli_logit.c',
  'binomial.c',
  'categorical_logit.c',
  'counts.c',
  'listed.c',
  'loss.c',
  'normal.c',
  'poisson.c',
  'response.c',
  'shared.c',
  'student_t.c',
  'table.c',
)
subdir('mixture')
