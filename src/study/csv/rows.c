/* Reading the numbers under a table's header. */
#include "study/csv/cell.h"
#include "study/csv/table.h"

bool table_next(RowCursor *row) {
    const DataRules *rules = row->table->rules;
    if (row->number == 0)
        row->cursor = row->table->body;
    do {
        int next_line = row->cursor.line;
        if ((row->status = csv_next(&row->cursor, &row->record)) != CSV_RECORD)
            return false;
        if (row->number > 0 && row->record.line > next_line)
            row->line_before_gap = next_line - 1;
        row->number++;
    } while (rules && rules->left_out && rules->left_out[row->number - 1]);
    return true;
}

static Place row_place(const RowCursor *row) {
    return (Place){row->table->place.file, row->record.line};
}

bool fail_at_cell(Error *error, const RowCursor *row, size_t column) {
    return fail_at(error, row_place(row), "row %zu, column '%s': ", row->number,
                   excerpt(row->table->header.names[column]).text);
}

static bool suggest_lines(const RowCursor *row, int last_line, Error *error) {
    return row->table->rules && last_line > 0 &&
           error_append(error, "; if the data end at line %d, use --lines %d-%d", last_line, row->table->place.line,
                        last_line);
}

/* A cell beyond the header means that the row's cells may not be under their names. */
static bool check_width(const RowCursor *row, Error *error) {
    const Table *table = row->table;
    for (size_t column = table->header.count; column < row->record.count; column++) {
        if (!*csv_cell(&row->record, column))
            continue;
        fail_at(error, row_place(row), "row %zu has %zu cells, but the header has %zu", row->number, row->record.count,
                table->header.count);
        if (table->body.delimiter == ',')
            error_append(error, "; a comma within a number or a text needs quotes");
        if (row->number == 1 && row->record.count == table->header.count + 1)
            error_append(error, "; if the first cell is a row name, start the header with a delimiter");
        return suggest_lines(row, row->line_before_gap, error);
    }
    return true;
}

bool table_count(const Table *table, size_t *count, Error *error) {
    RowCursor row = {.table = table};
    bool sound = true;
    while (sound && table_next(&row))
        sound = row.number <= MAX_ROWS
                    ? check_width(&row, error)
                    : fail_at(error, row_place(&row), "the table has more rows than the limit of 1,000,000");
    if (sound && row.status != CSV_END)
        sound = fail_at(error, row_place(&row), "a quote is not closed");
    *count = row.number;
    csv_record_free(&row.record);
    return sound;
}

const Code *table_code(const Table *table, size_t column, const char *cell) {
    const DataRules *rules = table->rules;
    if (!rules || rules->code_count == 0)
        return NULL;
    double value = 0, coded = 0;
    bool numeric = cell_read_alone(cell, table->body.delimiter, &value);
    if (column != rules->response_column && (numeric || cell_is_missing(cell)))
        return NULL;
    const Code *alike = NULL;
    size_t alike_count = 0;
    for (const Code *code = rules->codes; code < rules->codes + rules->code_count; code++) {
        if (equal(code->text, cell))
            return code;
        if (same_but_for_case(code->text, cell) ||
            (numeric && cell_read_alone(code->text, ',', &coded) && coded == value)) {
            alike = code;
            alike_count++;
        }
    }
    return alike_count == 1 ? alike : NULL;
}

typedef struct {
    RowCursor row;
    const size_t *columns;
    size_t column_count;
    char decimal_mark;
    int mark_line; /* of a cell that can be read with that mark alone, or 0 if the mark is only the likelier one */
    bool labels_are_data;
    Error *error;
} NumberReader;

static void find_decimal_mark(NumberReader *reader) {
    RowCursor *row = &reader->row;
    reader->decimal_mark = usual_mark(row->table->body.delimiter);
    while (table_next(row)) {
        for (size_t k = 0; k < reader->column_count; k++) {
            const char *cell = csv_cell(&row->record, reader->columns[k]);
            if (!strpbrk(cell, ".,"))
                continue;
            double value = 0;
            bool point = cell_read(cell, '.', &value) != CELL_BAD, comma = cell_read(cell, ',', &value) != CELL_BAD;
            if (point != comma) {
                reader->decimal_mark = point ? '.' : ',';
                reader->mark_line = row->record.line;
                return;
            }
        }
    }
}

static bool explain_text(const RowCursor *row, const char *cell, Error *error) {
    if (!*cell)
        error_append(error, "the cell is empty");
    else if (strchr(cell, '%'))
        error_append(error, "'%s' is not a plain number: write 75%% as 0.75 or 75", excerpt(cell).text);
    else
        error_append(error, "'%s' is not a number", excerpt(cell).text);
    if (row->table->rules && cell_is_missing(cell))
        error_append(error, "; --skip-missing leaves out such rows");
    else if (row->table->rules)
        error_append(error, "; --code TEXT=NUMBER says what a text stands for");
    return suggest_lines(row, row->line_before_gap, error);
}

static bool read_cell(const NumberReader *reader, size_t column, double *value) {
    const RowCursor *row = &reader->row;
    const char *cell = csv_cell(&row->record, column);
    const Code *code = table_code(row->table, column, cell);
    if (code) {
        *value = code->value;
        return true;
    }
    CellKind kind = cell_read(cell, reader->decimal_mark, value);
    if (kind == CELL_NUMBER || (kind == CELL_GROUPED && reader->mark_line > 0))
        return true;
    Error *error = reader->error;
    if (starts_with(csv_cell(&row->record, 0), "```"))
        return fail_at(error, row_place(row), "this line is a Markdown code fence, not a row; remove it");
    fail_at_cell(error, row, column);
    if (kind == CELL_GROUPED)
        return error_append(error, "'%s' is ambiguous: write thousands with no separator, and decimals with '%c'",
                            excerpt(cell).text, reader->decimal_mark);
    if (cell_is_number(cell))
        return error_append(error, "'%s' has '%c' as its decimal mark, but line %d has '%c'", excerpt(cell).text,
                            other_mark(reader->decimal_mark), reader->mark_line, reader->decimal_mark);
    return explain_text(row, cell, error);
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
static bool check_no_summary(NumberReader *reader, size_t index, size_t count) {
    const RowCursor *row = &reader->row;
    const char *label = reader->labels_are_data ? NULL : summary_label(&row->record);
    if (!label)
        return true;
    reader->labels_are_data = index == 0 || index + 2 < count;
    if (reader->labels_are_data)
        return true;
    fail_at(reader->error, row_place(row),
            "row %zu is labelled '%s', and looks like a summary of the others; remove it, or change its label",
            row->number, label);
    return suggest_lines(row, row->record.line - 1, reader->error);
}

static bool read_rows(NumberReader *reader, size_t count, Arena *arena, Rows *rows) {
    RowCursor *row = &reader->row;
    find_decimal_mark(reader);
    *row = (RowCursor){.table = row->table, .record = row->record};
    size_t width = reader->column_count;
    double *values = ARENA_NEW(arena, double, count *width);
    int *lines = ARENA_NEW(arena, int, count);
    for (size_t i = 0; table_next(row); i++) {
        lines[i] = row->record.line;
        if (!check_no_summary(reader, i, count))
            return false;
        for (size_t k = 0; k < width; k++)
            if (!read_cell(reader, reader->columns[k], &values[i * width + k]))
                return false;
    }
    *rows = (Rows){{count, (int)width, values}, lines};
    return true;
}

bool table_read(const Table *table, const size_t *columns, int column_count, Arena *arena, Rows *rows, Error *error) {
    size_t all = 0;
    if (!table_count(table, &all, error))
        return false;
    size_t count = all;
    for (size_t i = 0; table->rules && table->rules->left_out && i < all; i++)
        count -= table->rules->left_out[i];
    NumberReader reader = {
        .row.table = table, .columns = columns, .column_count = (size_t)column_count, .error = error};
    bool done = read_rows(&reader, count, arena, rows);
    csv_record_free(&reader.row.record);
    return done;
}
