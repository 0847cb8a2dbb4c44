/* An exact posterior as equally weighted parameter vectors: one fixed quasi-random sample of standard normals, moved
 * to the posterior. Its means are exact. */
#pragma once

#include "posterior/conjugate/regression.h"

enum { EXACT_VECTORS = 4096 };

typedef struct Vectors Vectors;

Vectors *vectors_new(const Process *process, Arena *arena);
/* `means` are the parameters' posterior means. */
ParameterSample vectors_place(Vectors *vectors, const Regression *regression, const double *means);
