#include <math.h>
#include <stdio.h>

#include "cli/fit/warnings.h"
#include "study/csv/cell.h"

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

static bool is_constant(const Process *process, const Definition *definition) {
    return process->graph.nodes[definition->node].operation == OP_CONSTANT;
}

static void check_constant(const Table *table, const Process *process, const Definition *definition) {
    size_t column = table_column(table, definition->name);
    if (column == NOT_FOUND || column == table->rules->response_column || !is_constant(process, definition))
        return;
    double constant = process->graph.nodes[definition->node].constant, value = 0;
    RowCursor row = {.table = table};
    while (table_next(&row)) {
        const char *cell = csv_cell(&row.record, column);
        if (!cell_read_alone(cell, table->body.delimiter, &value) || fabs(value - constant) <= 1e-6 * fabs(constant))
            continue;
        fprintf(stderr,
                "warning: %s:%d: the column '%s' has %s, but is ignored: the model fixes %s at %.15g (%s:%d); to read "
                "the column, make %s an input\n",
                table->place.file, row.record.line, table->header.names[column], cell, definition->name, constant,
                definition->place.file, definition->place.line, definition->name);
        break;
    }
    csv_record_free(&row.record);
}

static bool column_varies(const Table *table, size_t column) {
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
static void check_one_participant(const Condition *condition, const Table *table) {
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

void warn_of_data(const Condition *condition, const DataRequest *request, const Observations *data) {
    count_left_out(data);
    for (int m = 0; m < model_process_count(condition->model); m++) {
        const Process *process = model_process(condition->model, m);
        for (int d = 0; d < process->definition_count; d++)
            check_constant(&data->table, process, &process->definitions[d]);
    }
    if (!request->group_header)
        check_one_participant(condition, &data->table);
}

void warn_of_unmatched_rows(const CandidateSet *set, const Observations *data) {
    size_t unmatched = 0, last = 0;
    for (size_t row = 0; row < data->inputs.count; row++) {
        if (candidate_set_find(set, points_row(&data->inputs, row)) == NO_CANDIDATE) {
            unmatched++;
            last = row;
        }
    }
    if (unmatched > 0)
        fprintf(stderr,
                "warning: %s:%d: data row %zu matches no candidate, so it uses up none (%zu of %zu rows are like it); "
                "if its inputs were rounded, write all their digits\n",
                data->table.place.file, data->lines[last], last + 1, unmatched, data->inputs.count);
}
