/* Which rows of a file of observations are read. */
#pragma once

#include "study/csv/request.h"

typedef struct {
    size_t rows; /* below the header, and within the range of lines */
    size_t outside_lines, filtered, missing;
    const char *filtered_values; /* the first few, as a list to show */
    int first_missing_line;
    int near_miss_line; /* of a row that a filter left out only for its letter case, or 0 */
} LeftOut;

/* For each row, whether it is left out, by a filter or for lack of a value in one of the columns. NULL on failure. */
const bool *rows_select(const Table *table, const DataRequest *request, const size_t *columns, size_t column_count,
                        Arena *arena, LeftOut *counts, Error *error);
