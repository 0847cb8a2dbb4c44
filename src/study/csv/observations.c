#include "study/csv/observations.h"

#include <math.h>

#include "base/nearest.h"
#include "study/csv/cell.h"
#include "study/csv/lookup.h"
#include "study/source.h"

typedef struct {
    const DataRequest *request;
    Observations *data;
    DataRules *rules;
    /* The inputs, the named responses, and y if there are none of those. A column is NOT_FOUND if it is not read. */
    size_t count, columns[MAX_INPUTS + 1], group_column;
    const char *names[MAX_INPUTS + 1];
    InputRole roles[MAX_INPUTS + 1];
    bool has_every_input;
    Lookup lookup;
    bool looks_up;
    double *inputs;
    Arena *arena;
    Error *error;
} DataReader;

static void list_names(DataReader *reader) {
    const InputSpace *inputs = reader->request->inputs;
    bool has_y = true;
    for (int i = 0; i < inputs->dimension; i++) {
        reader->names[i] = inputs->names[i];
        has_y &= (reader->roles[i] = reader->request->roles[i]) != INPUT_RESPONSE;
    }
    reader->names[inputs->dimension] = "y";
    reader->roles[inputs->dimension] = INPUT_RESPONSE;
    reader->count = (size_t)inputs->dimension + has_y;
}

/* The wanted headers must be there, or at least help to find the header line. */
static bool open_table(DataReader *reader, const SourceFile *file) {
    const DataRequest *request = reader->request;
    CsvTable *table = &reader->data->table;
    size_t room = MAX_INPUTS + 2 + request->columns.count + request->filters.count, count = 0;
    const char **names = ARENA_NEW(reader->arena, const char *, room);
    size_t *columns = ARENA_NEW(reader->arena, size_t, room);
    for (size_t i = 0; i < request->columns.count; i++)
        names[count++] = request->columns.entries[i].value;
    for (size_t i = 0; i < request->filters.count; i++)
        names[count++] = request->filters.entries[i].key;
    if (request->group_header)
        names[count++] = request->group_header;
    Names of_options = {count, names};
    for (size_t i = 0; i < reader->count; i++)
        if (input_is_seen(reader->roles[i]) || reader->roles[i] == INPUT_RESPONSE)
            names[count++] = request_header(request, reader->names[i]);
    if (!source_check(file, file->name, MAX_TABLE_BYTES, reader->error) ||
        !table_open_data(file->text, file->name, reader->rules, (Names){count, names}, reader->arena, table, columns,
                         reader->error))
        return false;
    reader->group_column = request->group_header ? columns[of_options.count - 1] : NOT_FOUND;
    reader->has_every_input = true;
    unsigned char *uses = ARENA_NEW(reader->arena, unsigned char, table->header.count);
    for (size_t i = 0; i < reader->count; i++) {
        bool is_response = reader->roles[i] == INPUT_RESPONSE, is_y = i == (size_t)request->inputs->dimension;
        size_t column = table_column(table, request_header(request, reader->names[i]));
        reader->columns[i] = is_response || input_is_presented(reader->roles[i]) ? column : NOT_FOUND;
        reader->has_every_input &= !input_is_seen(reader->roles[i]) || column != NOT_FOUND;
        if (reader->columns[i] != NOT_FOUND && !input_is_seen(reader->roles[i]))
            uses[column] = (is_response ? COLUMN_OF_RESPONSE : 0) | (is_y ? 0 : COLUMN_MAY_LACK) |
                           (is_y || request->recoded[i] ? COLUMN_IS_RECODED : 0);
    }
    reader->rules->uses = uses;
    return table_require(table, of_options, columns, reader->error);
}

static bool check_renamed(const DataReader *reader) {
    const DataRequest *request = reader->request;
    const CsvTable *table = reader->lookup.table;
    Names names = table ? table->header : (Names){0}, own = {reader->count, reader->names};
    for (size_t i = 0; i < request->columns.count; i++) {
        const Entry *entry = &request->columns.entries[i];
        if (names_have(own, entry->key, same_but_for_case) || same_but_for_case(entry->key, "candidate") ||
            names_have(names, entry->key, same_but_for_case))
            continue;
        Nearest nearest = nearest_to(entry->key, strlen(entry->key));
        nearest_consider_all(&nearest, own.names, own.count);
        nearest_consider_all(&nearest, names.names, names.count);
        fail_at(reader->error, (Place){"--column", 0}, "'%s' is neither %s nor an input; the form is NAME=HEADER",
                nearest.word.text, equal(own.names[own.count - 1], "y") ? "y" : "a response");
        return nearest_suggest(&nearest, reader->error);
    }
    return true;
}

/* Refuses data that lack a response, or that lack an input and have nothing to name a row by. */
static bool check_columns(const DataReader *reader) {
    const Lookup *lookup = &reader->lookup;
    bool can_name = lookup->candidate_column != NOT_FOUND || (lookup->table && lookup->key_count > 0);
    const char *names[MAX_INPUTS + 1], *absent = NULL;
    size_t columns[MAX_INPUTS + 1], count = 0;
    for (size_t i = 0; i < reader->count; i++) {
        if (reader->columns[i] == NOT_FOUND && reader->roles[i] != INPUT_RESPONSE &&
            (can_name || !input_is_seen(reader->roles[i])))
            continue;
        absent = !absent && reader->columns[i] == NOT_FOUND ? reader->names[i] : absent;
        names[count] = reader->names[i];
        columns[count++] = reader->columns[i];
    }
    if (table_require(&reader->data->table, (Names){count, names}, columns, reader->error))
        return true;
    bool asks = reader->error->message[strlen(reader->error->message) - 1] == '?';
    return error_append(reader->error, "%s --column %s=HEADER says where it stands", asks ? "" : ";", absent);
}

static bool select_rows(DataReader *reader) {
    const Lookup *lookup = &reader->lookup;
    size_t *used = ARENA_NEW(reader->arena, size_t, MAX_INPUTS + 3 + lookup->key_count);
    size_t count = reader->count;
    memcpy(used, reader->columns, count * sizeof *used);
    used[count++] = reader->group_column;
    for (size_t k = 0; !reader->has_every_input && k < lookup->key_count; k++)
        if (!lookup->keys[k].has_gaps)
            used[count++] = lookup->keys[k].data_column;
    if (!reader->has_every_input && lookup->index.count < reader->request->rows.count)
        used[count++] = lookup->candidate_column;
    reader->rules->left_out = rows_select(&reader->data->table, reader->request, used, count, reader->arena,
                                          &reader->data->left_out, reader->error);
    return reader->rules->left_out != NULL;
}

static bool read_numbers(DataReader *reader) {
    Observations *data = reader->data;
    Rows rows;
    if (!table_read(&data->table, reader->columns, (int)reader->count, reader->arena, &rows, reader->error))
        return false;
    size_t count = rows.points.count, dimension = (size_t)reader->request->inputs->dimension;
    reader->inputs = ARENA_NEW(reader->arena, double, count *dimension);
    data->inputs = (Points){count, (int)dimension, reader->inputs};
    data->responses = ARENA_NEW(reader->arena, double, count);
    data->lines = rows.lines;
    for (size_t row = 0; row < count; row++) {
        memcpy(reader->inputs + row * dimension, points_row(&rows.points, row), dimension * sizeof(double));
        data->responses[row] = reader->count > dimension ? points_row(&rows.points, row)[dimension] : 0;
    }
    return true;
}

/* Where the data give every input, they need not be a row of the table, and other columns only tell twins apart. */
static bool name_rows(DataReader *reader) {
    Observations *data = reader->data;
    data->candidates = ARENA_NEW(reader->arena, size_t, data->inputs.count);
    const char **groups = data->groups = ARENA_NEW(reader->arena, const char *, data->inputs.count);
    RowCursor row = {.table = &data->table};
    bool sound = true;
    for (size_t i = 0; sound && table_next(&row); i++) {
        size_t named = NOT_FOUND;
        double *x = reader->inputs + i * (size_t)data->inputs.dimension, copy[MAX_INPUTS];
        if (reader->has_every_input && !lookup_has_names(&reader->lookup))
            x = memcpy(copy, x, (size_t)data->inputs.dimension * sizeof *x);
        sound =
            !reader->looks_up || lookup_row(&reader->lookup, &row, x, &named, reader->error) || reader->has_every_input;
        data->candidates[i] = reader->request->rows_are_candidates ? named : NOT_FOUND;
        const char *cell = csv_cell(&row.record, reader->group_column);
        groups[i] = i > 0 && equal(cell, groups[i - 1]) ? groups[i - 1] : arena_format(reader->arena, "%s", cell);
        if (sound && reader->group_column != NOT_FOUND && cell_is_missing(cell))
            sound = fail_at_cell(reader->error, &row, reader->group_column) ||
                    error_append(reader->error, "'%s' names no group; --skip-missing leaves out such rows", cell);
    }
    csv_record_free(&row.record);
    return sound;
}

static bool read_data(DataReader *reader, const SourceFile *file) {
    Lookup *lookup = &reader->lookup;
    list_names(reader);
    if (!open_table(reader, file) ||
        !lookup_open(lookup, reader->request, &reader->data->table, reader->group_column, reader->arena,
                     reader->error) ||
        !check_renamed(reader) || !check_columns(reader))
        return false;
    reader->looks_up = !reader->has_every_input || lookup_has_names(lookup) || lookup->candidate_column != NOT_FOUND;
    reader->data->named_table = reader->looks_up ? lookup->table : NULL;
    if (reader->looks_up)
        lookup_index(lookup, reader->arena);
    return select_rows(reader) && read_numbers(reader) && name_rows(reader);
}

bool observations_parse(const SourceFile *file, const DataRequest *request, Arena *arena, Observations *observations,
                        Error *error) {
    *observations = (Observations){0};
    DataReader reader = {.request = request,
                         .data = observations,
                         .rules = arena_copy(arena, &request->rules, 1, sizeof request->rules),
                         .arena = arena,
                         .error = error};
    bool done = read_data(&reader, file);
    lookup_free(&reader.lookup);
    return done;
}
