/* R's write.table starts each row with its name, and gives that column no header. */
#include "study/csv/cell.h"
#include "study/csv/table.h"

/* Fewer rows of data may well start with rising whole numbers by chance. */
enum { FEWEST_RISING_NAMES = 6 };

/* What is true of every row. */
typedef struct {
    bool one_cell_more, ends_empty, all_quoted;
    bool starts_quoted, starts_with_number, starts_with_count, starts_rising;
} Shape;

static Shape find_shape(RowCursor *row) {
    Shape shape = {true, true, true, true, true, true, true};
    double previous = 0;
    Index names = {0};
    while (shape.one_cell_more && table_next(row)) {
        const CsvRecord *record = &row->record;
        const char *first = csv_cell(record, 0);
        double number = 0;
        shape.one_cell_more = record->count == row->table->header.count + 1 && index_add_new(&names, first);
        shape.ends_empty &= !*csv_cell(record, row->table->header.count);
        shape.all_quoted &= record->all_quoted;
        shape.starts_quoted &= record->starts_quoted;
        shape.starts_with_number &= cell_is_number(first);
        bool whole =
            cell_read(first, '.', &number) == CELL_NUMBER && number > 0 && number <= MAX_ROWS && number == (int)number;
        shape.starts_with_count &= whole && number == (double)row->number;
        shape.starts_rising &= whole && number > previous;
        previous = number;
    }
    index_free(&names);
    csv_record_free(&row->record);
    return shape;
}

static bool names_a_count(const char *header) {
    static const char *const words[] = {"id", "item", "index", "row", "n", "no", "number", "step"};
    return contains_in_any_case(header, "trial") ||
           names_have((Names){LENGTH(words), words}, header, same_but_for_case);
}

/* Where the last cell is always empty, the rows may instead end with a delimiter that the header lacks. R quotes a
 * row's name but not its numbers, and by default the names count the rows; those of a subset of trials still rise. */
bool table_find_row_names(CsvTable *table, const Index *wanted, Arena *arena, Error *error) {
    RowCursor row = {.table = table};
    Shape shape = find_shape(&row);
    const char *first = table->header.names[0], *last = table->header.names[table->header.count - 1];
    if (row.number == 0 || !shape.one_cell_more || (shape.ends_empty && index_find_name(wanted, last) != NOT_FOUND))
        return true;
    bool quoted_as_by_r = shape.starts_quoted && !shape.all_quoted;
    bool is_subset = table->rules && shape.starts_rising && row.number >= FEWEST_RISING_NAMES;
    bool numbered = (is_subset || (shape.starts_with_count && row.number > 1)) && !names_a_count(first);
    if ((quoted_as_by_r && (!shape.ends_empty || shape.starts_with_number)) ||
        (numbered && shape.starts_with_count && !shape.ends_empty && table->body.delimiter != ',')) {
        const char **names = ARENA_NEW(arena, const char *, table->header.count + 1);
        names[0] = "";
        memcpy(names + 1, table->header.names, table->header.count * sizeof *names);
        table->header = (Names){table->header.count + 1, names};
        return true;
    }
    return !shape.ends_empty || !(quoted_as_by_r || numbered) ||
           fail_at(error, table->place,
                   "every row has one cell more than the header, so its first may be R's row name or the column '%s'; "
                   "add a delimiter to the start of the header if it is a row name, and else to its end",
                   excerpt(first).text);
}
