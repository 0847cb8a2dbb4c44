/* A truth's table of parameters. */
#pragma once

#include "study/compile/inputs.h"
#include "study/compile/spec.h"

typedef struct {
    Names names; /* of the parameters that it gives: those with a prior, and those that are used but not defined */
    const Columns *columns;
    const Values *values; /* NULL if it gives none */
} Draws;

bool draws_read(Loader *loader, const Spec *truth, const InputNames *inputs, Draws *draws);

/* Which column gives a parameter, or -1. */
int draws_column(const Draws *draws, const char *name);

/* A column's values, as the prior of a parameter that has no other. */
Distribution draws_distribution(Loader *loader, const Draws *draws, int column);
