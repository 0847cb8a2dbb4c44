/* A CSV file as a table of numbers. Only the columns that are asked for need hold numbers. */
#pragma once

#include "base/index.h"
#include "study/csv/records.h"
#include "study/study.h"

enum { MAX_ROWS = 1000000 };

typedef struct {
    size_t count;
    const char *const *names;
} Names;

static inline bool names_have(Names names, const char *name, bool (*same)(const char *, const char *)) {
    for (size_t i = 0; i < names.count; i++)
        if (same(names.names[i], name))
            return true;
    return false;
}

typedef struct {
    const char *text; /* of the whole file */
    Place place;      /* of the header */
    Names header;
    CsvCursor body;
} Table;

/* Finds the delimiter, and the header: the line near the top that has most of the wanted names. Sets columns[i] to the
 * column of wanted name i, or to NOT_FOUND. The text and path must outlive the table. */
bool table_open(const char *text, const char *path, Names wanted, Arena *arena, Table *table, size_t *columns,
                Error *error);

/* Refuses a table that lacks one of the wanted names. */
bool table_require(const Table *table, Names wanted, const size_t *columns, Error *error);

typedef struct {
    Points points;
    const int *lines;
} Rows;

/* Reads some columns of every row. */
bool table_read(const Table *table, const size_t *columns, int column_count, Arena *arena, Rows *rows, Error *error);
