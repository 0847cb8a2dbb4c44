#include "study/csv/lookup.h"

#include <math.h>
#include <stdio.h>

#include "study/csv/cell.h"
#include "study/rounding.h"

static int seen_input(const DataRequest *request, const char *name) {
    for (int i = 0; i < request->inputs->dimension; i++)
        if (input_is_seen(request->roles[i]) && same_but_for_case(request->inputs->names[i], name))
            return i;
    return -1;
}

static size_t find_column(const DataRequest *request, const CsvTable *data, size_t group_column, const char *name) {
    size_t column = *name ? table_column(data, request_header(request, name)) : NOT_FOUND;
    bool taken =
        column_has_use(data, column, COLUMN_OF_RESPONSE) || (column == group_column && seen_input(request, name) < 0);
    return taken ? NOT_FOUND : column;
}

bool lookup_open(Lookup *lookup, const DataRequest *request, const CsvTable *data, size_t group_column, Arena *arena,
                 Error *error) {
    *lookup = (Lookup){.request = request, .candidate_column = NOT_FOUND};
    Names names = {(size_t)request->inputs->dimension, request->inputs->names};
    if (request->rows_file) {
        CsvTable *table = ARENA_NEW(arena, CsvTable, 1);
        size_t columns[MAX_INPUTS];
        if (!table_open(request->rows_file->text, request->rows_file->name, names, arena, table, columns, error))
            return false;
        lookup->table = table;
        names = table->header;
    }
    lookup->keys = ARENA_NEW(arena, Key, names.count);
    for (size_t k = 0; k < names.count; k++) {
        Key key = {find_column(request, data, group_column, names.names[k]), k, seen_input(request, names.names[k]),
                   false};
        if (key.data_column != NOT_FOUND && (lookup->table || key.input >= 0))
            lookup->keys[lookup->key_count++] = key;
    }
    if (request->rows_are_candidates && !names_have(names, "candidate", same_but_for_case))
        lookup->candidate_column = find_column(request, data, group_column, "candidate");
    return true;
}

void lookup_free(Lookup *lookup) {
    index_free(&lookup->index);
    deallocate(lookup->scratch.bytes);
}

bool lookup_has_names(const Lookup *lookup) {
    for (const Key *key = lookup->keys; key < lookup->keys + lookup->key_count; key++)
        if (key->input < 0)
            return true;
    return false;
}

/* Real data come with fewer digits than a table may have, but a whole number may be a long name. */
static void add_number(Text *text, double value) {
    char digits[32];
    (void)snprintf(digits, sizeof digits, "%.*g", value == floor(value) ? 17 : 9, value + 0.0);
    text_add(text, digits);
}

static void add_cell(Text *text, const CsvTable *table, const char *cell) {
    double value = 0;
    if (cell_read_alone(cell, table->body.delimiter, &value) && fabs(value) < 1e15)
        add_number(text, value);
    else
        text_add(text, cell);
}

/* The keys of a row of the table or of the data, as one string of bytes. */
static const Text *spell_keys(Lookup *lookup, const RowCursor *row, const double *x) {
    Text *text = &lookup->scratch;
    text->length = 0;
    text_add(text, "");
    for (const Key *key = lookup->keys; key < lookup->keys + lookup->key_count; key++) {
        if (key->input >= 0)
            add_number(text, x[key->input]);
        else
            add_cell(text, row->table,
                     csv_cell(&row->record, row->table == lookup->table ? key->table_column : key->data_column));
        text_add_bytes(text, "", 1);
    }
    return text;
}

static bool are_alike(const DataRequest *request, size_t a, size_t b) {
    for (int i = 0; i < request->inputs->dimension; i++)
        if (input_is_seen(request->roles[i]) && points_row(&request->rows, a)[i] != points_row(&request->rows, b)[i])
            return false;
    return true;
}

void lookup_index(Lookup *lookup, Arena *arena) {
    const Points *rows = &lookup->request->rows;
    lookup->matches = ARENA_NEW(arena, Match, rows->count);
    lookup->match_of_row = ARENA_NEW(arena, size_t, rows->count);
    RowCursor row = {.table = lookup->table};
    for (size_t r = 0; r < rows->count; r++) {
        if (lookup_has_names(lookup) && table_next(&row))
            for (Key *key = lookup->keys; key < lookup->keys + lookup->key_count; key++)
                key->has_gaps |= cell_is_missing(csv_cell(&row.record, key->table_column));
        const Text *keys = spell_keys(lookup, &row, points_row(rows, r));
        lookup->match_of_row[r] = index_add(&lookup->index, keys->bytes, keys->length);
        Match *match = &lookup->matches[lookup->match_of_row[r]];
        if (match->count == 0)
            *match = (Match){.first = r, .alike = true};
        match->alike = match->alike && are_alike(lookup->request, match->first, r);
        match->count++;
    }
    csv_record_free(&row.record);
}

/* Starts a message such as "row 3 (item 'q7') matches ". */
static void describe(const Lookup *lookup, const RowCursor *row, Error *error) {
    fail_at(error, (Place){row->table->place.file, row->record.line}, "row %zu (", row->number);
    for (size_t k = 0; k < smaller(lookup->key_count, 4); k++) {
        size_t column = lookup->keys[k].data_column;
        error_append(error, "%s%s '%s'", k > 0 ? ", " : "", excerpt(row->table->header.names[column]).text,
                     excerpt(csv_cell(&row->record, column)).text);
    }
    error_append(error, "%s) matches ", lookup->key_count > 4 ? ", ..." : "");
}

static bool refuse_unmatched(const Lookup *lookup, const RowCursor *row, Error *error) {
    describe(lookup, row, error);
    if (!lookup->table)
        return error_append(error, "no candidate");
    error_append(error, "no row of '%s'", lookup->table->place.file);
    for (const Key *key = lookup->keys; key < lookup->keys + lookup->key_count; key++)
        if (!key->has_gaps && cell_is_missing(csv_cell(&row->record, key->data_column)))
            return error_append(error, "; --skip-missing leaves out such rows");
    return lookup->key_count > 1 && error_append(error, "; every column that both files have must agree");
}

static bool read_candidate(const Lookup *lookup, const RowCursor *row, size_t match, size_t *candidate, Error *error) {
    const char *cell = csv_cell(&row->record, lookup->candidate_column);
    size_t count = lookup->request->rows.count;
    double value = 0;
    bool valid = cell_read_alone(cell, row->table->body.delimiter, &value) && value >= 0 && value < (double)count &&
                 value == floor(value);
    if (valid && lookup->match_of_row[(size_t)value] == match) {
        *candidate = (size_t)value;
        return true;
    }
    fail_at_cell(error, row, lookup->candidate_column);
    if (valid)
        return error_append(error, "candidate %.0f does not agree with the row's other columns", value);
    error_append(error, "'%s' is not a candidate's number, from 0 to %zu", excerpt(cell).text, count - 1);
    return cell_is_missing(cell) && error_append(error, "; --skip-missing leaves out such rows");
}

/* Moves each input to the nearest value in the table that it may have been rounded from. */
static const double *unround(const Lookup *lookup, const double *x, double *exact) {
    const Points *rows = &lookup->request->rows;
    for (int i = 0; i < rows->dimension; i++) {
        double least = INFINITY, greatest = -INFINITY, nearest = INFINITY;
        for (size_t r = 0; !isnan(x[i]) && r < rows->count; r++) {
            double value = points_row(rows, r)[i];
            least = fmin(least, value);
            greatest = fmax(greatest, value);
            nearest = fabs(value - x[i]) < fabs(nearest - x[i]) ? value : nearest;
        }
        exact[i] = fabs(nearest - x[i]) <= rounding_error(x[i], greatest - least) ? nearest : x[i];
    }
    return exact;
}

bool lookup_row(Lookup *lookup, const RowCursor *row, double *x, size_t *named, Error *error) {
    double exact[MAX_INPUTS];
    size_t number = NOT_FOUND;
    for (int attempt = 0; attempt < 2 && number == NOT_FOUND; attempt++) {
        const Text *keys = spell_keys(lookup, row, attempt == 0 ? x : unround(lookup, x, exact));
        number = index_find(&lookup->index, keys->bytes, keys->length);
    }
    if (number == NOT_FOUND)
        return refuse_unmatched(lookup, row, error);
    const Match *match = &lookup->matches[number];
    size_t found = match->first;
    bool single = match->count == 1;
    if (!single && lookup->candidate_column != NOT_FOUND) {
        if (!read_candidate(lookup, row, number, &found, error))
            return false;
        single = true;
    }
    if (!single && !match->alike) {
        describe(lookup, row, error);
        return error_append(error,
                            "%zu rows of '%s' that differ; give every input, or a column that singles out a row, or "
                            "`candidate`; --column NAME=HEADER says where one stands",
                            match->count, lookup->table->place.file);
    }
    const DataRequest *request = lookup->request;
    for (int i = 0; i < request->inputs->dimension; i++)
        if (input_is_seen(request->roles[i]) || (single && lookup->table && request->roles[i] == INPUT_IGNORED))
            x[i] = points_row(&request->rows, found)[i];
    *named = single ? found : NOT_FOUND;
    return true;
}
