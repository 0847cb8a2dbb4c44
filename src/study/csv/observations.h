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
/* The same from a file that has been read; its text must end with a null. */
bool observations_parse(const SourceFile *file, const InputSpace *inputs, Arena *arena, Observations *observations,
                        Error *error);
