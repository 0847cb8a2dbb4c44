#include "family/table.h"

const Family *const families[] = {
    &normal_family,   &student_t_family, &bernoulli_family,         &bernoulli_logit_family,
    &binomial_family, &poisson_family,   &categorical_logit_family, NULL,
};
