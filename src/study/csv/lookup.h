/* Finds the row of a study's table, or the candidate, that a row of data names. */
#pragma once

#include "study/csv/request.h"

/* A column that the data share with the table. */
typedef struct {
    size_t data_column, table_column;
    int input;     /* the input that it is, if the learner sees it; else -1, and it is compared as it is written */
    bool has_gaps; /* in the table */
} Key;

/* The table's rows that agree in every key. */
typedef struct {
    size_t first, count;
    bool alike; /* in the inputs that the learner sees */
} Match;

typedef struct {
    const DataRequest *request;
    const CsvTable *table; /* NULL if the rows did not come from one */
    Key *keys;
    size_t key_count;
    size_t candidate_column; /* in the data, or NOT_FOUND */

    Index index; /* of the matches */
    Match *matches;
    size_t *match_of_row;
    Text scratch;
} Lookup;

/* Finds the keys among the columns of the data, other than those of y and of the group. Free it whatever happens. */
bool lookup_open(Lookup *lookup, const DataRequest *request, const CsvTable *data, size_t group_column, Arena *arena,
                 Error *error);
void lookup_free(Lookup *lookup);

/* Do the data have a key that is no input, such as an item's name? */
bool lookup_has_names(const Lookup *lookup);

/* Call once before lookup_row. */
void lookup_index(Lookup *lookup, Arena *arena);

/* Fills the inputs that `x` has as NaN, and sets `named` to the table's row, or to NOT_FOUND if several would do.
 * Fails, and changes nothing, if none does, or if they differ in what the learner sees. */
bool lookup_row(Lookup *lookup, const RowCursor *row, double *x, size_t *named, Error *error);
