#include "cli/fit/data_checks.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

#include "study/csv/cell.h"

bool is_utf8(const char *text) {
    json_t *string = json_string(text);
    json_decref(string);
    return string != NULL;
}

/* Of every row, left out or not. With no column named, all are checked. */
static bool check_encoding(CsvTable table, size_t column, Error *error) {
    DataRules rules = {0};
    table.rules = &rules;
    RowCursor row = {.table = &table};
    bool sound = true;
    while (sound && table_next(&row))
        for (size_t k = 0; sound && k < table.header.count; k++)
            if ((column == k || column == NOT_FOUND) &&
                !(is_utf8(csv_cell(&row.record, k)) && (column == k || is_utf8(table.header.names[k]))))
                sound = fail_at(error, (Place){table.place.file, row.record.line},
                                "column %zu is not UTF-8 text, and may be Windows-1252; save the file as UTF-8, which "
                                "Excel calls 'CSV UTF-8'",
                                k + 1);
    csv_record_free(&row.record);
    return sound;
}

/* Is the column read for something, or left out on purpose? */
static bool is_accounted_for(const FitRequest *request, const Observations *data, size_t column) {
    const CsvTable *table = &data->table;
    const DataRequest *asked = &request->data;
    bool found = column_has_use(table, column, COLUMN_OF_RESPONSE) ||
                 (asked->group_header && column == table_column(table, asked->group_header)) ||
                 (data->named_table && table_column(data->named_table, table->header.names[column]) != NOT_FOUND);
    for (int i = 0; i < asked->inputs->dimension; i++)
        found = found || column == table_column(table, request_header(asked, asked->inputs->names[i]));
    for (size_t i = 0; i < asked->filters.count; i++)
        found = found || column == table_column(table, asked->filters.entries[i].key);
    for (size_t i = 0; i < request->ignored.count; i++)
        found = found || column == table_column(table, request->ignored.items[i]);
    return found;
}

/* Refuses a column that is named like a line of the model and holds a number other than `constant`, which is NaN for a
 * parameter. */
static bool check_namesake(const FitRequest *request, const Observations *data, const char *name, Place line,
                           double constant, Error *error) {
    const CsvTable *table = &data->table;
    size_t column = table_column(table, name);
    if (column == NOT_FOUND || is_accounted_for(request, data, column))
        return true;
    RowCursor row = {.table = table};
    double value = 0;
    bool differs = false;
    while (!differs && table_next(&row))
        differs = cell_read_alone(csv_cell(&row.record, column), table->body.delimiter, &value) &&
                  !(fabs(value - constant) <= 1e-6 * fabs(constant));
    if (differs) {
        fail_at(error, (Place){table->place.file, row.record.line},
                "the column '%s' has %.15g, but would be ignored: ", table->header.names[column], value);
        if (isnan(constant))
            error_append(error,
                         "%s is a parameter to be learnt (%s:%d). If the column is the response, write its "
                         "distribution as `y` and give --column y=%s; if it is a covariate,",
                         name, line.file, line.line, name);
        else
            error_append(error, "the model fixes %s at %.15g (%s:%d). To use the column,", name, constant, line.file,
                         line.line);
        error_append(error, " move %s to `inputs`. To leave it out, give --ignore %s", name, name);
    }
    csv_record_free(&row.record);
    return !differs;
}

static bool check_namesakes(const Process *process, const FitRequest *request, const Observations *data, Error *error) {
    for (const Parameter *at = process->parameters; at < process->parameters + process->parameter_count; at++)
        if (!check_namesake(request, data, at->name, at->place, NAN, error))
            return false;
    for (const Definition *at = process->definitions; at < process->definitions + process->definition_count; at++) {
        const Node *node = &process->graph.nodes[at->node];
        if (node->operation == OP_CONSTANT &&
            !check_namesake(request, data, at->name, at->place, node->constant, error))
            return false;
    }
    return true;
}

bool data_check(const Condition *condition, const FitRequest *request, const Observations *data, Error *error) {
    const CsvTable *table = &data->table;
    const DataRequest *asked = &request->data;
    bool sound = (!asked->group_header || check_encoding(*table, table_column(table, asked->group_header), error)) &&
                 (!data->named_table || check_encoding(*data->named_table, NOT_FOUND, error));
    for (size_t i = 0; sound && i < asked->filters.count; i++)
        sound = check_encoding(*table, table_column(table, asked->filters.entries[i].key), error);
    for (int m = 0; sound && m < model_process_count(condition->model); m++)
        sound = check_namesakes(model_process(condition->model, m), request, data, error);
    return sound;
}

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

static void count_left_out(const Observations *data) {
    const LeftOut *left_out = &data->left_out;
    const char *path = data->table.place.file;
    if (left_out->outside_lines > 0)
        fprintf(stderr, "%s: --lines left out %zu line%s\n", path, left_out->outside_lines,
                plural(left_out->outside_lines));
    if (left_out->filtered > 0)
        fprintf(stderr, "%s: --where left out %zu of %zu row%s, which had %s\n", path, left_out->filtered,
                left_out->rows, plural(left_out->rows), left_out->filtered_values);
    if (left_out->missing > 0)
        fprintf(stderr, "%s: --skip-missing left out %zu of %zu row%s, the first on line %d\n", path, left_out->missing,
                left_out->rows, plural(left_out->rows), left_out->first_missing_line);
    if (left_out->near_miss_line > 0)
        fprintf(stderr, "warning: %s:%d: --where left out this row only because its letter case differs\n", path,
                left_out->near_miss_line);
    if (left_out->rows > 0 && data->inputs.count == 0)
        fprintf(stderr, "warning: %s: no row is left, so nothing has been learnt\n", path);
}

static bool column_varies(const CsvTable *table, size_t column) {
    Index seen = {0};
    RowCursor row = {.table = table};
    while (seen.count < 2 && table_next(&row))
        if (!cell_is_missing(csv_cell(&row.record, column)))
            index_add_new(&seen, csv_cell(&row.record, column));
    bool varies = seen.count > 1;
    index_free(&seen);
    csv_record_free(&row.record);
    return varies;
}

/* As PsychoPy, E-Prime, OpenSesame, jsPsych and hBayesDM name it. */
static void check_one_participant(const Condition *condition, const CsvTable *table) {
    static const char *const headers[] = {"participant", "participant_id", "subject",
                                          "subject_id",  "subject_nr",     "subjID"};
    for (size_t i = 0; i < LENGTH(headers); i++) {
        size_t column = table_column(table, headers[i]);
        Names inputs = {(size_t)condition->target->dimension, condition->target->names};
        if (column != NOT_FOUND && !names_have(inputs, headers[i], same_but_for_case) && column_varies(table, column))
            fprintf(stderr, "warning: %s: the rows of more than one %s are fitted as one; --by %s fits each alone\n",
                    table->place.file, table->header.names[column], table->header.names[column]);
    }
}

void data_warn(const Condition *condition, const DataRequest *request, const Observations *data) {
    count_left_out(data);
    if (!request->group_header)
        check_one_participant(condition, &data->table);
}
