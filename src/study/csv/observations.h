/* Real data: a table with y, and with a column for each input or with columns that name a candidate. */
#pragma once

#include "study/csv/request.h"
#include "study/csv/selection.h"

typedef struct {
    Points inputs; /* may have no rows; NaN for an optional input that is not known */
    const double *responses;
    const int *lines;         /* of each row in the file */
    const size_t *candidates; /* the one that each row names, or NOT_FOUND */
    const size_t *groups;     /* of each row, numbered in order of first appearance */
    Names group_names;        /* none unless groups were asked for */
    LeftOut left_out;
    Table table;
    const Table *named_table; /* the request's, if the data name its rows */
} Observations;

bool observations_load(const char *path, const DataRequest *request, Arena *arena, Observations *observations,
                       Error *error);
/* The same from a file that has been read; its text must end with a null. */
bool observations_parse(const SourceFile *file, const DataRequest *request, Arena *arena, Observations *observations,
                        Error *error);
