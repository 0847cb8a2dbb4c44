/* Reading the numbers under a table's header. */
#include "study/csv/cell.h"
#include "study/csv/table.h"

typedef struct {
    const Table *table;
    const size_t *columns;
    int column_count;
    CsvRecord record;
    char decimal_mark;
    int mark_line; /* of a cell that can be read with that mark alone, or 0 if the mark is only the likelier one */
    bool labels_are_data;
    Error *error;
} RowReader;

static void find_decimal_mark(RowReader *reader) {
    reader->decimal_mark = reader->table->body.delimiter == ';' ? ',' : '.';
    CsvCursor cursor = reader->table->body;
    for (size_t row = 0; row <= MAX_ROWS && csv_next(&cursor, &reader->record) == CSV_RECORD; row++) {
        for (int k = 0; k < reader->column_count; k++) {
            const char *cell = csv_cell(&reader->record, reader->columns[k]);
            if (!strpbrk(cell, ".,"))
                continue;
            double value = 0;
            bool point = cell_read(cell, '.', &value) != CELL_BAD, comma = cell_read(cell, ',', &value) != CELL_BAD;
            if (point != comma) {
                reader->decimal_mark = point ? '.' : ',';
                reader->mark_line = reader->record.line;
                return;
            }
        }
    }
}

static Place row_place(const RowReader *reader) {
    return (Place){reader->table->place.file, reader->record.line};
}

static bool read_cell(const RowReader *reader, size_t row, size_t column, double *value) {
    const char *cell = csv_cell(&reader->record, column);
    CellKind kind = cell_read(cell, reader->decimal_mark, value);
    if (kind == CELL_NUMBER || (kind == CELL_GROUPED && reader->mark_line > 0))
        return true;
    Error *error = reader->error;
    if (starts_with(csv_cell(&reader->record, 0), "```"))
        return fail_at(error, row_place(reader), "this line is a Markdown code fence, not a row; remove it");
    fail_at(error, row_place(reader), "row %zu, column '%s': ", row + 1,
            excerpt(reader->table->header.names[column]).text);
    if (!*cell)
        return error_append(error, "the cell is empty");
    error_append(error, "'%s' ", excerpt(cell).text);
    if (kind == CELL_GROUPED)
        return error_append(error, "is ambiguous: write thousands with no separator, and decimals with '%c'",
                            reader->decimal_mark);
    if (cell_is_number(cell))
        return error_append(error, "has '%c' as its decimal mark, but line %d has '%c'",
                            other_mark(reader->decimal_mark), reader->mark_line, reader->decimal_mark);
    return error_append(error, "is not a %s", strchr(cell, '%') ? "plain number: write 75% as 0.75 or 75" : "number");
}

/* A cell beyond the header means that the row's cells may not be under their names. */
static bool check_width(const RowReader *reader, size_t row) {
    const Table *table = reader->table;
    for (size_t column = table->header.count; column < reader->record.count; column++)
        if (*csv_cell(&reader->record, column))
            return fail_at(reader->error, row_place(reader), "row %zu has %zu cells, but the header has %zu%s", row + 1,
                           reader->record.count, table->header.count,
                           table->body.delimiter == ',' ? "; a comma within a number or a text needs quotes" : "");
    return true;
}

static bool count_rows(RowReader *reader, size_t *count) {
    CsvCursor cursor = reader->table->body;
    CsvStatus status = CSV_RECORD;
    while ((status = csv_next(&cursor, &reader->record)) == CSV_RECORD)
        if (++*count > MAX_ROWS)
            return fail_at(reader->error, row_place(reader), "the table has more rows than the limit of 1,000,000");
    return status == CSV_END || fail_at(reader->error, row_place(reader), "a quote is not closed");
}

/* The cell that marks a row as a summary of the others, or NULL. */
static const char *summary_label(const CsvRecord *record) {
    static const char *const labels[] = {"total", "total:", "totals", "grand total", "sum", "mean", "average"};
    for (size_t column = 0; column < record->count; column++)
        for (size_t i = 0; i < LENGTH(labels); i++)
            if (same_but_for_case(csv_cell(record, column), labels[i]))
                return csv_cell(record, column);
    return NULL;
}

/* Such a word is data if the table has it anywhere but in its last two rows. */
static bool check_no_summary(RowReader *reader, size_t row, size_t count) {
    const char *label = reader->labels_are_data ? NULL : summary_label(&reader->record);
    if (label && (row == 0 || row + 2 < count))
        reader->labels_are_data = true;
    else if (label)
        return fail_at(
            reader->error, row_place(reader),
            "row %zu is labelled '%s', and looks like a summary of the others; remove it, or change its label", row + 1,
            label);
    return true;
}

static bool read_rows(RowReader *reader, Arena *arena, Rows *rows) {
    size_t count = 0, width = (size_t)reader->column_count;
    if (!count_rows(reader, &count))
        return false;
    find_decimal_mark(reader);
    double *values = ARENA_NEW(arena, double, count *width);
    int *lines = ARENA_NEW(arena, int, count);
    CsvCursor cursor = reader->table->body;
    for (size_t row = 0; row < count; row++) {
        csv_next(&cursor, &reader->record);
        lines[row] = reader->record.line;
        if (!check_width(reader, row) || !check_no_summary(reader, row, count))
            return false;
        for (size_t k = 0; k < width; k++)
            if (!read_cell(reader, row, reader->columns[k], &values[row * width + k]))
                return false;
    }
    *rows = (Rows){{count, reader->column_count, values}, lines};
    return true;
}

bool table_read(const Table *table, const size_t *columns, int column_count, Arena *arena, Rows *rows, Error *error) {
    RowReader reader = {.table = table, .columns = columns, .column_count = column_count, .error = error};
    bool done = read_rows(&reader, arena, rows);
    csv_record_free(&reader.record);
    return done;
}
