/* Finding a table's header and delimiter. */
#include <stdlib.h>

#include "base/nearest.h"
#include "study/csv/cell.h"
#include "study/csv/table.h"
#include "study/source.h"

enum { MAX_TITLE_ROWS = 100 };

typedef struct {
    CsvCursor start;
    size_t matches, cells;
    int line;
    bool commented;
} Header;

/* NumPy's savetxt writes the header as a comment. */
static const char *column_name(const CsvRecord *record, size_t column) {
    const char *cell = csv_cell(record, column);
    return column == 0 && *cell == '#' && cell[1] ? cell + 1 + strspn(cell + 1, " ") : cell;
}

/* The column, from 1, that a name such as "3" stands for; or 0. */
static size_t position_of(const CsvTable *table, const char *name) {
    return table->rules && name[strspn(name, "0123456789")] == '\0' ? strtoul(name, NULL, 10) : 0;
}

static bool is_better(Header header, Header best) {
    if (header.matches != best.matches)
        return header.matches > best.matches;
    if (header.commented != best.commented)
        return best.commented;
    return header.line != best.line ? header.line < best.line : best.cells == 1;
}

/* A title has spaces too, so they are a delimiter only if the next line has as many cells, or R's row name more. */
static bool is_like_next(CsvCursor cursor, size_t cells, CsvRecord *record) {
    while (csv_next(&cursor, record) == CSV_RECORD)
        if (*csv_cell(record, 0) != '#')
            return record->count == cells || record->count == cells + 1;
    return true;
}

static Header find_header(CsvCursor top, int rows_to_try, const Index *wanted, CsvRecord *record) {
    Header best = {0};
    for (const char *delimiter = "\t;,| "; *delimiter; delimiter++) {
        CsvCursor cursor = {top.at, top.line, *delimiter}, start = cursor;
        for (int i = 0; i < rows_to_try && csv_next(&cursor, record) == CSV_RECORD; i++, start = cursor) {
            Header header = {start, 0, record->count, record->line, *csv_cell(record, 0) == '#'};
            for (size_t k = 0; k < record->count; k++)
                header.matches += index_find_name(wanted, column_name(record, k)) != NOT_FOUND &&
                                  !cell_is_number(csv_cell(record, k));
            if ((best.line == 0 || is_better(header, best)) &&
                (*delimiter != ' ' || is_like_next(cursor, header.cells, record)))
                best = header;
        }
    }
    return best;
}

static const char *skip_lines(const char *at, int count) {
    for (; count > 0 && *at; at++)
        count -= ends_line(at);
    return at;
}

/* Where columns are asked for by position, the first line is data if it holds a value, unless it is a header that has
 * those very numbers, as pandas writes ",0,1". */
static bool is_first_row(const CsvTable *table, const CsvRecord *record, Names wanted) {
    size_t positions = 0, named = 0, values = count_numbers(record);
    for (size_t i = 0; i < wanted.count; i++) {
        positions += position_of(table, wanted.names[i]) > 0;
        for (size_t k = 0; k < record->count; k++)
            named += equal(csv_cell(record, k), wanted.names[i]);
    }
    for (size_t k = 0; k < record->count; k++)
        values += table_code(table, k, csv_cell(record, k)) != NULL;
    return positions > 0 && values > 0 && (named < wanted.count || cell_is_number(csv_cell(record, 0)));
}

static bool read_header(Names wanted, const Index *index, CsvRecord *record, Arena *arena, CsvTable *table,
                        Error *error) {
    int first = table->rules ? table->rules->first_line : 0, last = table->rules ? table->rules->last_line : 0;
    CsvCursor top = {.at = skip_lines(table->text, first - 1), .line = first > 0 ? first : 1};
    if (last > 0)
        top.at = arena_format(arena, "%.*s", (int)(skip_lines(top.at, last - first + 1) - top.at), top.at);
    Header header = find_header(top, first > 0 ? 1 : MAX_TITLE_ROWS, index, record);
    if (header.line == 0 && first > 0 && !strchr(top.at, '"'))
        return fail_at(error, (Place){table->place.file, top.line}, "there is nothing in the lines that --lines names");
    if (header.line == 0)
        return fail_at(error, table->place, "%s; a table needs a header that names its columns",
                       strchr(top.at, '"') ? "a quote is not closed" : "the file is empty");
    table->body = header.start;
    table->place.line = header.line;
    csv_next(&table->body, record);
    bool has_none = table->rules && header.matches == 0 && is_first_row(table, record, wanted);
    if (!has_none && count_numbers(record) == record->count)
        return fail_at(error, table->place, "the table starts with numbers; it needs a header that names its columns%s",
                       table->rules ? ", or their positions, as in --column y=2" : "");
    const char **names = ARENA_NEW(arena, const char *, record->count);
    for (size_t i = 0; i < record->count; i++)
        names[i] = has_none ? arena_format(arena, "%zu", i + 1) : arena_format(arena, "%s", column_name(record, i));
    table->header = (Names){record->count, names};
    if (has_none)
        table->body = header.start;
    /* A spreadsheet does not quote the decimal commas of a lone column. */
    if (record->count == 1)
        table->body.delimiter = NO_DELIMITER;
    return true;
}

static bool match_columns(const CsvTable *table, Names wanted, const Index *index, size_t *columns, Arena *arena,
                          Error *error) {
    size_t *by_number = ARENA_NEW(arena, size_t, index->count); /* column + 1 */
    for (size_t column = 0; column < table->header.count; column++) {
        size_t number = index_find_name(index, table->header.names[column]);
        if (number != NOT_FOUND && by_number[number] > 0)
            return fail_at(error, table->place, "columns %zu and %zu are both named '%s'", by_number[number],
                           column + 1, excerpt(table->header.names[column]).text);
        if (number != NOT_FOUND)
            by_number[number] = column + 1;
    }
    for (size_t i = 0; i < wanted.count; i++) {
        size_t found = by_number[index_find_name(index, wanted.names[i])];
        columns[i] = found > 0 ? found - 1 : table->rules ? table_column(table, wanted.names[i]) : NOT_FOUND;
    }
    return true;
}

/* Sorting a sheet can put its header below its rows, which would be lost. A line such as "Participant,7" is a title. */
static bool check_title(const CsvTable *table, const size_t *columns, size_t count, CsvRecord *record, Error *error) {
    CsvCursor cursor = {table->text, 1, table->body.delimiter};
    bool has_range = table->rules && table->rules->first_line > 0;
    while (!has_range && csv_next(&cursor, record) == CSV_RECORD && record->line < table->place.line) {
        size_t found = 0, numbers = 0;
        for (size_t i = 0; i < count; i++) {
            found += columns[i] != NOT_FOUND;
            numbers += cell_is_number(csv_cell(record, columns[i]));
        }
        if (*csv_cell(record, 0) == '#' || ((found < 2 || numbers < found) && count_numbers(record) < record->count))
            continue;
        fail_at(error, (Place){table->place.file, record->line},
                "a row of numbers stands above the header, which is on line %d", table->place.line);
        return table->rules && error_append(error, "; if it is not data, use --lines %d-", table->place.line);
    }
    return true;
}

bool table_open_data(const char *text, const char *path, const DataRules *rules, Names wanted, Arena *arena,
                     CsvTable *table, size_t *columns, Error *error) {
    Index index = {.ignore_case = true};
    for (size_t i = 0; i < wanted.count; i++)
        index_add_new(&index, wanted.names[i]);
    CsvRecord record = {0};
    *table = (CsvTable){.text = text, .place = {path, 1}, .rules = rules};
    bool opened = read_header(wanted, &index, &record, arena, table, error) &&
                  table_find_row_names(table, &index, arena, error) &&
                  match_columns(table, wanted, &index, columns, arena, error) &&
                  check_title(table, columns, wanted.count, &record, error);
    csv_record_free(&record);
    index_free(&index);
    return opened;
}

size_t table_column(const CsvTable *table, const char *name) {
    for (size_t column = 0; column < table->header.count; column++)
        if (same_but_for_case(table->header.names[column], name))
            return column;
    size_t position = position_of(table, name);
    return position > 0 && position <= table->header.count ? position - 1 : NOT_FOUND;
}

bool table_require(const CsvTable *table, Names wanted, const size_t *columns, Error *error) {
    for (size_t i = 0; i < wanted.count; i++) {
        if (columns[i] != NOT_FOUND)
            continue;
        Nearest nearest = nearest_to(wanted.names[i], strlen(wanted.names[i]));
        for (size_t column = 0; column < table->header.count; column++)
            if (!names_have(wanted, table->header.names[column], same_but_for_case))
                nearest_consider(&nearest, table->header.names[column]);
        fail_at(error, table->place, "there is no column '%s'", nearest.word.text);
        if (nearest.best && position_of(table, wanted.names[i]) == 0)
            return error_append(error, "; is it the column '%s'?", excerpt(nearest.best).text);
        return nearest.known[0] ? error_append(error, " (other columns: %s)", nearest.known) : false;
    }
    return true;
}
