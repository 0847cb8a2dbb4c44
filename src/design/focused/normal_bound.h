/* An upper bound on what a normal y with a known sd says of the focus, from four moments of its mean in each group. It
 * is close once the other parameters move the mean by well under an sd. */
#pragma once

#include "design/focused/groups.h"

/* INFINITY for any other response. `means` has room for every item. */
double normal_bound(const Groups *groups, Likelihood *likelihood, const double *x, double *means);
