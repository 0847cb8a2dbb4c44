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

/* A number that a text stands for. */
typedef struct {
    const char *text;
    double value; /* NaN for a missing value */
} Code;

/* What a column of observations is for. */
enum { COLUMN_OF_RESPONSE = 1, COLUMN_IS_RECODED = 2, COLUMN_MAY_LACK = 4 };

/* What the options of `fit` say of a file of observations. Messages about such a file name the option that helps. */
typedef struct {
    int first_line, last_line; /* 0 if not given; the first is the header */
    size_t code_count;
    const Code *codes;
    const unsigned char *uses; /* for each column, once the header is known */
    const bool *left_out;      /* for each row, or NULL */
} DataRules;

typedef struct {
    const char *text; /* of the whole file */
    Place place;      /* of the header */
    Names header;
    CsvCursor body;
    const DataRules *rules; /* NULL for a study's table */
} CsvTable;

/* Finds the delimiter, and the header: the line near the top that has most of the wanted names. Sets columns[i] to the
 * column of wanted name i, or to NOT_FOUND. The text, path and rules must outlive the table. */
bool table_open_data(const char *text, const char *path, const DataRules *rules, Names wanted, Arena *arena,
                     CsvTable *table, size_t *columns, Error *error);

static inline bool table_open(const char *text, const char *path, Names wanted, Arena *arena, CsvTable *table,
                              size_t *columns, Error *error) {
    return table_open_data(text, path, NULL, wanted, arena, table, columns, error);
}

/* A step of opening: gives the header an empty first name if the rows have names, or refuses if that cannot be told. */
bool table_find_row_names(CsvTable *table, const Index *wanted, Arena *arena, Error *error);

/* The first column with this name, or in observations at this position from 1; or NOT_FOUND. */
size_t table_column(const CsvTable *table, const char *name);

/* Refuses a table that lacks one of the wanted names. */
bool table_require(const CsvTable *table, Names wanted, const size_t *columns, Error *error);

typedef struct {
    Points points;
    int *lines;
} Rows;

/* Counts the rows, left out or not, and refuses a table whose cells may not stand under their names. */
bool table_count(const CsvTable *table, size_t *count, Error *error);

/* Steps through the rows that are not left out. Starts as {.table = ...}; release it with csv_record_free(&record). */
typedef struct {
    const CsvTable *table;
    CsvRecord record;
    size_t number;       /* from 1, among all the rows */
    int line_before_gap; /* the last line of the rows above the latest empty one, or 0 */
    bool numbered;       /* the row above starts with a number */
    CsvCursor cursor;
    CsvStatus status;
} RowCursor;

bool table_next(RowCursor *row);

/* Starts a message with the row's place, and the column's name. Returns false. */
bool fail_at_cell(Error *error, const RowCursor *row, size_t column);

static inline bool column_has_use(const CsvTable *table, size_t column, int use) {
    return table->rules && table->rules->uses &&
           (column == NOT_FOUND ? COLUMN_MAY_LACK : table->rules->uses[column]) & use;
}

/* The code of a cell in this column, or NULL. One that recodes a number or a gap needs COLUMN_IS_RECODED. */
const Code *table_code(const CsvTable *table, size_t column, const char *cell);

/* Reads some columns of every row that is not left out. In observations, one that is NOT_FOUND gives NaN. */
bool table_read(const CsvTable *table, const size_t *columns, int column_count, Arena *arena, Rows *rows, Error *error);
