/* A smooth rising map from the whole line onto an interval, of which either end may be infinite. */
#pragma once

#include "kernels/kernels.h"

/* `out` may be `line`. */
void interval_enter(Range interval, const Kernels *kernels, size_t count, const double *line, double *out);
double interval_leave(Range interval, double inside);
/* sums += the logarithm of the map's slope. */
void interval_add_log_slope(Range interval, const Kernels *kernels, size_t count, const double *line, double *sums);
