/* Real data: a table with a column for each input, and y. */
#pragma once

#include "study/study.h"

typedef struct {
    Points inputs; /* may have no rows */
    const double *responses;
    const int *lines; /* of each row in the file */
} Observations;

bool observations_load(const char *path, const InputSpace *inputs, Arena *arena, Observations *observations,
                       Error *error);
