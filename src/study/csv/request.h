/* What is asked of a file of observations. */
#pragma once

#include "study/csv/table.h"

typedef struct {
    size_t count;
    const Entry *entries;
} Pairs;

/* What to read from the file. All but `inputs` may be zero. */
typedef struct {
    const InputSpace *inputs;
    InputRole roles[MAX_INPUTS]; /* with no named response among them, there is a column y */
    bool recoded[MAX_INPUTS];    /* the named responses whose numbers a code may replace */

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

/* For each row, whether it is left out, by a filter or for lack of a value in one of the columns. NULL on failure. */
const bool *rows_select(const CsvTable *table, const DataRequest *request, const size_t *columns, size_t column_count,
                        Arena *arena, LeftOut *counts, Error *error);

/* The header under which a name stands in the file. */
static inline const char *request_header(const DataRequest *request, const char *name) {
    for (size_t i = 0; i < request->columns.count; i++)
        if (same_but_for_case(request->columns.entries[i].key, name))
            return request->columns.entries[i].value;
    return name;
}
