/* Which rows of a file of observations are read. */
#include <math.h>

#include "study/csv/cell.h"
#include "study/csv/request.h"
#include "study/source.h"

typedef bool SameText(const char *a, const char *b);

/* A column of whole numbers with a gap in it comes back from pandas as 1.0, 2.0. Past 15 digits, it is a name. */
static bool cell_has_value(const CsvTable *table, const char *cell, const char *wanted, SameText *same) {
    double value = 0, wanted_value = 0;
    return same(cell, wanted) || (cell_read_alone(cell, table->body.delimiter, &value) &&
                                  cell_read_alone(wanted, ',', &wanted_value) && value == wanted_value && value < 1e15);
}

/* The first column whose cell no filter keeps, or NOT_FOUND. */
static size_t failing_column(const RowCursor *row, Pairs filters, const size_t *columns, SameText *same) {
    for (size_t i = 0; i < filters.count; i++) {
        const char *cell = csv_cell(&row->record, columns[i]);
        bool found = false;
        for (size_t k = 0; k < filters.count && !found; k++)
            found = columns[k] == columns[i] && cell_has_value(row->table, cell, filters.entries[k].value, same);
        if (!found)
            return columns[i];
    }
    return NOT_FOUND;
}

/* Showing them lets a misspelt value be seen. */
static void note_filtered(const char *cell, Index *seen, Text *values) {
    enum { MOST_SHOWN = 6 };
    if (seen->count > MOST_SHOWN || !index_add_new(seen, cell))
        return;
    text_join(values, ", ", seen->count > MOST_SHOWN ? "..." : "'");
    if (seen->count > MOST_SHOWN)
        return;
    text_add(values, excerpt(cell).text);
    text_add(values, "'");
}

static bool lacks_value(const RowCursor *row, const size_t *columns, size_t count) {
    for (size_t k = 0; k < count; k++) {
        const char *cell = csv_cell(&row->record, columns[k]);
        const Code *code = table_code(row->table, columns[k], cell);
        if (!column_has_use(row->table, columns[k], COLUMN_MAY_LACK) &&
            (code ? isnan(code->value) : cell_is_missing(cell)))
            return true;
    }
    return false;
}

static size_t count_lines_outside(const CsvTable *table, const DataRules *rules) {
    size_t count = 0;
    int line = 1;
    bool filled = false;
    for (const char *at = table->text; rules->first_line > 0 && *at; at++) {
        filled = filled || !strchr(" \t\r\n,;", *at);
        if (!ends_line(at) && at[1])
            continue;
        count += filled && (line < rules->first_line || (rules->last_line > 0 && line > rules->last_line));
        line++;
        filled = false;
    }
    return count;
}

const bool *rows_select(const CsvTable *table, const DataRequest *request, const size_t *columns, size_t column_count,
                        Arena *arena, LeftOut *counts, Error *error) {
    *counts = (LeftOut){.outside_lines = count_lines_outside(table, &request->rules)};
    if (!table_count(table, &counts->rows, error))
        return NULL;
    Pairs filters = request->filters;
    size_t *filter_columns = ARENA_NEW(arena, size_t, filters.count);
    for (size_t i = 0; i < filters.count; i++)
        filter_columns[i] = table_column(table, filters.entries[i].key);

    bool *left_out = ARENA_NEW(arena, bool, counts->rows);
    RowCursor row = {.table = table};
    Index seen = {0};
    Text values = {0};
    while (table_next(&row)) {
        size_t failing = failing_column(&row, filters, filter_columns, equal);
        if (failing != NOT_FOUND) {
            note_filtered(csv_cell(&row.record, failing), &seen, &values);
            left_out[row.number - 1] = true;
            counts->filtered++;
            if (counts->near_miss_line == 0 &&
                failing_column(&row, filters, filter_columns, same_but_for_case) == NOT_FOUND)
                counts->near_miss_line = row.record.line;
        } else if (request->skip_missing && lacks_value(&row, columns, column_count)) {
            left_out[row.number - 1] = true;
            if (counts->missing++ == 0)
                counts->first_missing_line = row.record.line;
        }
    }
    counts->filtered_values = text_keep(&values, arena);
    index_free(&seen);
    csv_record_free(&row.record);
    return left_out;
}
