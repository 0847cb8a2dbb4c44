/* Reading the numbers under a table's header. */
#include <math.h>

#include "base/number.h"
#include "study/csv/cell.h"
#include "study/csv/table.h"
#include "study/source.h"

/* A row may start with "#1" or "#VALUE!" too. But "#3" under a row that starts with a number was commented out. */
static bool is_comment(const RowCursor *row) {
    const char *first = csv_cell(&row->record, 0);
    if (*first != '#' || row->record.starts_quoted || cell_is_missing(first))
        return starts_with(first, "```");
    return strchr(" #", first[1]) || (row->numbered && cell_is_number(first + 1)) ||
           (count_numbers(&row->record) == 0 && !strpbrk(first, "!?"));
}

/* How many of a row's cells are names of the header: in their own places, or anywhere. */
static size_t count_names(const RowCursor *row, bool in_place) {
    Names header = row->table->header;
    size_t count = 0;
    for (size_t k = 0; k == count && k < smaller(row->record.count, header.count); k++) {
        const char *cell = csv_cell(&row->record, k);
        count += !is_digit(*cell) &&
                 (in_place ? same_but_for_case(cell, header.names[k]) : *cell && names_have(header, cell, equal));
    }
    return count;
}

bool table_next(RowCursor *row) {
    const DataRules *rules = row->table->rules;
    if (row->number == 0)
        row->cursor = row->table->body;
    for (int next_line = row->cursor.line; (row->status = csv_next(&row->cursor, &row->record)) == CSV_RECORD;
         next_line = row->cursor.line) {
        if (row->number > 0 && row->record.line > next_line)
            row->line_before_gap = next_line - 1;
        /* Files that were joined have their header again. */
        if (is_comment(row) || count_names(row, true) == row->record.count)
            continue;
        row->numbered = is_digit(csv_cell(&row->record, 0)[*csv_cell(&row->record, 0) == '-']);
        row->number++;
        if (!rules || !rules->left_out || !rules->left_out[row->number - 1])
            return true;
    }
    return false;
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

static bool refuse_width(const RowCursor *row, Error *error) {
    size_t cells = row->record.count, names = row->table->header.count;
    fail_at(error, row_place(row), "row %zu has %zu cell%s, but the header has %zu", row->number, cells,
            cells == 1 ? "" : "s", names);
    if (cells < names)
        error_append(error, ": it was cut short, or lacks a cell; give an empty cell its delimiter");
    else if (row->table->body.delimiter == ',')
        error_append(error, "; a comma within a number or a text needs quotes");
    if (row->number == 1 && cells == names + 1)
        error_append(error, "; if the first cell is a row name, start the header with a delimiter");
    bool ends_short = cells < names && !*row->cursor.at && row->line_before_gap == 0;
    return suggest_lines(row, ends_short ? row->record.line - 1 : row->line_before_gap, error);
}

static bool check_row(const RowCursor *row, Error *error) {
    if (row->number > MAX_ROWS)
        return fail_at(error, row_place(row), "the table has more rows than the limit of 1,000,000");
    if (count_names(row, false) >= 2 && count_numbers(&row->record) == 0)
        return fail_at(error, row_place(row), "this is a second header, and its columns differ from the first's");
    for (size_t column = row->table->header.count; column < row->record.count; column++)
        if (*csv_cell(&row->record, column))
            return refuse_width(row, error);
    return true;
}

/* A row with too few cells may have lost any of them. That is harmless only where half the rows or more leave off a
 * column of remarks, which holds no number. */
bool table_count(const CsvTable *table, size_t *count, Error *error) {
    RowCursor row = {.table = table}, shortest = {.table = table, .record.count = SIZE_MAX};
    size_t named = table->header.count, short_rows = 0, numeric = 0;
    while (named > 0 && !*table->header.names[named - 1])
        named--;
    bool sound = true;
    while (sound && table_next(&row)) {
        sound = check_row(&row, error);
        short_rows += row.record.count < named;
        if (row.record.count < shortest.record.count)
            shortest = row;
        for (size_t column = numeric; column < smaller(row.record.count, named); column++)
            numeric = cell_is_number(csv_cell(&row.record, column)) ? column + 1 : numeric;
    }
    if (sound && row.status != CSV_END)
        sound = fail_at(error, row_place(&row), "a quote is not closed");
    *count = row.number;
    csv_record_free(&row.record);
    bool is_habit =
        2 * short_rows >= row.number && (short_rows > 1 || (row.number > 1 && ends_line(shortest.cursor.at - 1)));
    return sound &&
           (short_rows == 0 || (is_habit && shortest.record.count >= numeric) || refuse_width(&shortest, error));
}

const Code *table_code(const CsvTable *table, size_t column, const char *cell) {
    const DataRules *rules = table->rules;
    if (!rules || rules->code_count == 0)
        return NULL;
    double value = 0, coded = 0;
    bool numeric = cell_read_alone(cell, table->body.delimiter, &value);
    bool is_kept = !column_has_use(table, column, COLUMN_IS_RECODED) && (numeric || cell_is_missing(cell));
    const Code *alike = NULL;
    size_t alike_count = 0;
    for (const Code *code = rules->codes; code < rules->codes + rules->code_count; code++) {
        if (is_kept && !isnan(code->value))
            continue;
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

static bool read_cell(const NumberReader *reader, size_t column, double *value) {
    const RowCursor *row = &reader->row;
    const char *cell = csv_cell(&row->record, column);
    const Code *code = table_code(row->table, column, cell);
    CellKind kind = cell_read(cell, reader->decimal_mark, value);
    *value = code ? code->value : kind == CELL_BAD && cell_is_missing(cell) ? NAN : *value;
    if (isnan(*value) ? column_has_use(row->table, column, COLUMN_MAY_LACK)
                      : code || kind == CELL_NUMBER || (kind == CELL_GROUPED && reader->mark_line > 0))
        return true;
    Error *error = reader->error;
    fail_at_cell(error, row, column);
    if (code)
        return error_append(error, "'%s' stands for no value; --skip-missing leaves out such rows", excerpt(cell).text);
    if (kind == CELL_GROUPED)
        return error_append(error, "'%s' is ambiguous: write thousands with no separator, and decimals with '%c'",
                            excerpt(cell).text, reader->decimal_mark);
    if (cell_is_number(cell))
        return error_append(error, "'%s' has '%c' as its decimal mark, but line %d has '%c'", excerpt(cell).text,
                            other_mark(reader->decimal_mark), reader->mark_line, reader->decimal_mark);
    if (strchr(cell, '%'))
        error_append(error, "'%s' is not a plain number: write 75%% as 0.75 or 75", excerpt(cell).text);
    else
        error_append(error, *cell ? "'%s' is not a number" : "the cell is empty%s", excerpt(cell).text);
    if (row->table->rules)
        error_append(error, cell_is_missing(cell) ? "; --skip-missing leaves out such rows"
                                                  : "; --code TEXT=NUMBER says what a text stands for");
    return suggest_lines(row, row->line_before_gap, error);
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

bool table_read(const CsvTable *table, const size_t *columns, int column_count, Arena *arena, Rows *rows,
                Error *error) {
    size_t all = 0, width = (size_t)column_count;
    if (!table_count(table, &all, error))
        return false;
    size_t count = all;
    for (size_t i = 0; table->rules && table->rules->left_out && i < all; i++)
        count -= table->rules->left_out[i];
    NumberReader reader = {.row.table = table, .columns = columns, .column_count = width, .error = error};
    find_decimal_mark(&reader);
    reader.row = (RowCursor){.table = table, .record = reader.row.record};
    double *values = ARENA_NEW(arena, double, count *width);
    int *lines = ARENA_NEW(arena, int, count);
    bool sound = true;
    for (size_t i = 0; sound && table_next(&reader.row); i++) {
        lines[i] = reader.row.record.line;
        sound = check_no_summary(&reader, i, count);
        for (size_t k = 0; sound && k < width; k++)
            sound = read_cell(&reader, columns[k], &values[i * width + k]);
    }
    csv_record_free(&reader.row.record);
    *rows = (Rows){{count, column_count, values}, lines};
    return sound;
}
