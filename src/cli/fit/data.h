/* The files of observations that `fit` is given, and their rows sorted into one group for each fit. */
#pragma once

#include "cli/fit/request.h"
#include "study/csv/observations.h"

typedef struct {
    const Observations *file;
    size_t row;
} DataRow;

typedef struct {
    const char *name; /* NULL for a lone file without --by */
    size_t count;
    DataRow *rows;
} RowGroup;

typedef struct {
    Words paths;
    Observations *files;
    bool is_grouped; /* by --by, or by file */
    size_t group_count;
    RowGroup *groups; /* in order of first appearance */
} Data;

/* An operand is a file or a folder of them. */
bool data_load(Words operands, const Condition *condition, const FitRequest *request, Arena *arena, Data *data,
               Error *error);

/* Do both paths lead to one file that exists? */
