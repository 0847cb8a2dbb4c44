/* Real data: a table with y, and with a column for each input or with columns that name a candidate. */
#pragma once

#include "study/csv/request.h"

typedef struct {
    Points inputs; /* with any named responses; NaN for what is not known. It may have no rows */
    double *responses;
    int *lines;          /* of each row in the file */
    size_t *candidates;  /* the one that each row names, or NOT_FOUND */
    const char **groups; /* of each row; empty unless groups were asked for */
    LeftOut left_out;
    CsvTable table;
    const CsvTable *named_table; /* the request's, if the data name its rows */
} Observations;

/* The file's text must end with a null. */
bool observations_parse(const SourceFile *file, const DataRequest *request, Arena *arena, Observations *observations,
                        Error *error);
