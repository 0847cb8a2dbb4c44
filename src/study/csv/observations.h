/* Real data: a table with y, and with a column for each input or with columns that name a candidate. */
#pragma once

#include "study/csv/table.h"

typedef struct {
    size_t count;
    const Entry *entries;
} Pairs;

/* What to read from the file. All but `inputs` may be zero. */
typedef struct {
    const InputSpace *inputs;
    bool optional[MAX_INPUTS]; /* inputs that the learner never sees */

    /* The rows that the data may name, and the table that they came from, if any. */
    Points rows;
    bool rows_are_candidates;
    const SourceFile *rows_file;

    Pairs columns; /* a name, and its header in the file */
    Pairs filters; /* a header, and a value to keep; values of one header are alternatives */
    DataRules rules;
    bool skip_missing;
    const char *group_header;
} DataRequest;

typedef struct {
    size_t rows; /* below the header, and within the range of lines */
    size_t outside_lines, filtered, missing;
    const char *filtered_values; /* the first few, as a list to show */
    int first_missing_line;
    int near_miss_line; /* of a row that a filter left out only for its letter case, or 0 */
} LeftOut;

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

/* The header under which a name stands in the file. */
static inline const char *request_header(const DataRequest *request, const char *name) {
    for (size_t i = 0; i < request->columns.count; i++)
        if (same_but_for_case(request->columns.entries[i].key, name))
            return request->columns.entries[i].value;
    return name;
}
