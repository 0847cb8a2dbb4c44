/* Which rows of a file of observations are read. */
#pragma once

#include "study/csv/observations.h"

/* For each row, whether it is left out, by a filter or for lack of a value in one of the columns. NULL on failure. */
const bool *rows_select(const Table *table, const DataRequest *request, const size_t *columns, size_t column_count,
                        Arena *arena, LeftOut *counts, Error *error);
