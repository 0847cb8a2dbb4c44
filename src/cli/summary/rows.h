/* The summary for programs: every measure, with a row for each condition. */
#pragma once

#include "store/reader.h"

typedef enum { ROWS_CSV, ROWS_JSON } RowFormat;

bool rows_print(ResultsReader *reader, RowFormat format, Error *error);
