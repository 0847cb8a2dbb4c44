#include "study/csv/row_names.h"

#include <math.h>

#include "study/csv/cell.h"

/* Fewer rows of data may well start with rising whole numbers by chance. */
enum { FEWEST_RISING_NAMES = 6 };

/* What is true of every row. */
typedef struct {
    bool one_cell_more, ends_empty;
    bool starts_quoted, starts_with_number, starts_with_count, starts_rising;
    bool all_quoted;
} Shape;

/* 0 if the cell could not be the number of a row. */
static double row_number_in(const char *cell) {
    double value = 0;
    return cell_read(cell, '.', &value) == CELL_NUMBER && value == floor(value) && value <= MAX_ROWS ? value : 0;
}

static Shape find_shape(const Table *table, size_t *count) {
    Shape shape = {true, true, true, true, true, true, true};
    double previous = 0;
    RowCursor row = {.table = table};
    Index names = {0};
    while (shape.one_cell_more && table_next(&row)) {
        const CsvRecord *record = &row.record;
        const char *first = csv_cell(record, 0);
        shape.one_cell_more = record->count == table->header.count + 1 && index_add_new(&names, first);
        shape.ends_empty &= !*csv_cell(record, table->header.count);
        shape.starts_quoted &= record->starts_quoted;
        shape.starts_with_number &= cell_is_number(first);
        double number = row_number_in(first);
        shape.starts_with_count &= number == (double)row.number;
        shape.starts_rising &= number > previous;
        previous = number;
        shape.all_quoted &= record->all_quoted;
    }
    *count = row.number;
    index_free(&names);
    csv_record_free(&row.record);
    return shape;
}

static void add_empty_name(Table *table, Arena *arena) {
    const char **names = ARENA_NEW(arena, const char *, table->header.count + 1);
    names[0] = "";
    memcpy(names + 1, table->header.names, table->header.count * sizeof *names);
    table->header = (Names){table->header.count + 1, names};
}

static bool names_a_count(const char *header) {
    static const char *const words[] = {"id", "item", "index", "row", "n", "no", "number", "step"};
    return strcasestr(header, "trial") || names_have((Names){LENGTH(words), words}, header, same_but_for_case);
}

/* Where the last cell is always empty, the rows may instead end with a delimiter that the header lacks. R quotes a
 * row's name but not its numbers, and by default the names count the rows; those of a subset of trials still rise. */
bool row_names_allow(Table *table, const Index *wanted, Arena *arena, Error *error) {
    size_t count = 0;
    Shape shape = find_shape(table, &count);
    const char *first = table->header.names[0], *last = table->header.names[table->header.count - 1];
    if (count == 0 || !shape.one_cell_more || (shape.ends_empty && index_find_name(wanted, last) != NOT_FOUND))
        return true;
    bool quoted_as_by_r = shape.starts_quoted && !shape.all_quoted;
    if (quoted_as_by_r && (!shape.ends_empty || shape.starts_with_number)) {
        add_empty_name(table, arena);
        return true;
    }
    bool is_subset = table->rules && shape.starts_rising && count >= FEWEST_RISING_NAMES;
    bool numbered = is_subset || (shape.starts_with_count && count > 1);
    bool may_be_named = quoted_as_by_r || (numbered && !names_a_count(first));
    if (!shape.ends_empty || !may_be_named)
        return true;
    return fail_at(error, table->place,
                   "every row has one cell more than the header, so its first may be R's row name or the column '%s'; "
                   "add a delimiter to the start of the header if it is a row name, and else to its end",
                   excerpt(first).text);
}
