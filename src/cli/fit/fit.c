#include "cli/fit/fit.h"

#include <errno.h>

#include "api/diagnostics.h"
#include "api/draws.h"
#include "api/observation.h"
#include "base/files.h"
#include "base/path.h"
#include "cli/fit/curves.h"
#include "cli/fit/data.h"
#include "cli/fit/data_checks.h"
#include "cli/fit/draws_file.h"
#include "cli/fit/population/report.h"
#include "cli/fit/report.h"
#include "cli/fit/request.h"
#include "study/load.h"

enum { MOST_OBSERVATIONS = 100000, DRAWS = 1000 };

typedef struct {
    FitRequest request;
    Study *study;
    Participant participant;
    Data data;
    DrawsFile draws, new_participants; /* each is open only if its option was given */
    Hierarchy hierarchy;
    CheckResult check; /* of all the participants */

    /* The reports wait in one of these, so that a refusal prints none of them. */
    json_t *json, *population_json;
    json_t *trials;    /* of the present group, under --curves */
    FILE *text_stream; /* printed only once every group has been fitted */

    Arena *arena;
    Error *error;
} Fit;

static Place place_of(DataRow at) {
    return (Place){at.file->table.place.file, at.file->lines[at.row]};
}

static bool observe_group(Fit *fit, const RowGroup *group) {
    if (group->count > MOST_OBSERVATIONS)
        return fail_at(fit->error, (Place){place_of(*group->rows).file, 0},
                       "%zu observations are past the limit of 100,000 steps", group->count);
    for (const DataRow *at = group->rows; at < group->rows + group->count; at++) {
        Site site = {points_row(&at->file->inputs, at->row), at->file->candidates[at->row]};
        Error cause;
        if (!responses_suffice(fit->participant.condition, site.x, &cause))
            return fail_at(fit->error, place_of(*at), "data row %zu: %s; --skip-missing leaves out such rows",
                           at->row + 1, cause.message);
        if (fit->trials)
            curves_add_trial(fit->trials, &fit->participant, site.x, at->file->responses[at->row]);
        if (!participant_observe(&fit->participant, site, at->file->responses[at->row], &cause))
            return fail_at(fit->error, place_of(*at), "data row %zu: %s", at->row + 1, cause.message);
    }
    return true;
}

static void warn_of_group(Fit *fit, const RowGroup *group) {
    Diagnostics found = {0};
    diagnose_trials(&fit->participant, 1, &found);
    diagnose_posterior(&fit->participant, &found);
    for (const Diagnostic *at = found.items; at < found.items + found.count; at++) {
        fputs("warning: ", stderr);
        if (at->trial > 0) {
            Place place = place_of(group->rows[at->trial - 1]);
            fprintf(stderr, "%s:%d: ", place.file, place.line);
        }
        if (group->name)
            fprintf(stderr, "%s (group '%s')\n", at->message, excerpt(group->name).text);
        else
            fprintf(stderr, "%s\n", at->message);
    }
    diagnostics_clear(&found);
}

static bool give_inputs(Fit *fit) {
    for (const Code *given = fit->request.given; given < fit->request.given + fit->request.given_count; given++) {
        Error cause;
        if (!participant_give(&fit->participant, given->text, given->value, &cause))
            return fail_at(fit->error, (Place){"--given", 0}, "%s", cause.message);
    }
    return true;
}

static void add_named_row(const Fit *fit, FitReport *report) {
    const DataRequest *request = &fit->request.data;
    const CsvTable *table = NULL;
    for (size_t f = 0; !table && f < fit->data.paths.count; f++)
        table = fit->data.files[f].named_table;
    if (!table || !report->next.exists)
        return;
    size_t row = request->rows_are_candidates ? report->next.candidate : NO_CANDIDATE;
    for (size_t r = 0; row == NO_CANDIDATE && r < request->rows.count; r++)
        if (inputs_agree(report->condition, report->next.x, points_row(&request->rows, r)))
            row = r;
    if (row != NO_CANDIDATE)
        fit_report_add_row(report, table, row, fit->arena);
}

static void add_curves(Fit *fit, json_t *report) {
    json_object_set_new(report, "trials", fit->trials);
    json_object_set_new(report, "curve", curves_json(&fit->participant));
    fit->trials = json_array();
}

static bool fit_group(Fit *fit, const RowGroup *group) {
    FitReport report;
    if (!observe_group(fit, group) || !give_inputs(fit) ||
        !fit_report_make(&fit->participant, &fit->check, fit->arena, &report, fit->error))
        return false;
    report.group = group->name;
    add_named_row(fit, &report);
    warn_of_group(fit, group);
    if (fit->json) {
        json_array_append_new(fit->json, fit_report_json(&report));
        if (fit->trials)
            add_curves(fit, json_array_get(fit->json, json_array_size(fit->json) - 1));
    } else {
        fputs(ftell(fit->text_stream) > 0 ? "\n" : "", fit->text_stream);
        fit_report_print(&report, fit->text_stream);
    }
    return (!fit->draws.stream || participant_draws(&fit->participant, fit->draws.draws,
                                                    draws_file_add(&fit->draws, group->name), fit->error)) &&
           (!fit->new_participants.stream || hierarchy_add(&fit->hierarchy, &fit->participant, fit->error));
}

static bool fit_population(Fit *fit) {
    if (!hierarchy_fit(&fit->hierarchy, fit->error))
        return false;
    const PopulationReport *report = population_report_make(&fit->hierarchy);
    population_report_warn(report);
    if (fit->json)
        fit->population_json = population_report_json(report);
    else
        population_report_print(report, fit->text_stream);
    hierarchy_draw(&fit->hierarchy, draws_file_add(&fit->new_participants, NULL));
    return draws_file_finish(&fit->new_participants, fit->error);
}

static bool fit_groups(Fit *fit) {
    for (size_t g = 0; g < fit->data.group_count; g++) {
        if (g > 0)
            participant_restart(&fit->participant);
        if (!fit_group(fit, &fit->data.groups[g]))
            return false;
    }
    if (!fit->json && fit->data.group_count > 1) {
        alb_check all = check_summary(&fit->check);
        fprintf(fit->text_stream, "\nall %zu participants together\n\n", fit->data.group_count);
        check_print(&all, fit->text_stream);
    }
    return (!fit->new_participants.stream || fit_population(fit)) &&
           (!fit->draws.stream || draws_file_finish(&fit->draws, fit->error));
}

static bool check_not_read(const Fit *fit, const char *output) {
    bool is_read = is_same_file(output, fit->study->files[0].name);
    for (size_t i = 1; i < fit->study->file_count; i++)
        is_read = is_read ||
                  is_same_file(output, path_beside(fit->study->files[0].name, fit->study->files[i].name, fit->arena));
    for (size_t f = 0; f < fit->data.paths.count; f++)
        is_read = is_read || is_same_file(output, fit->data.paths.items[f]);
    return !is_read || fail_at(fit->error, (Place){output, 0},
                               "this command reads the file, and so may not replace it; choose another name");
}

static bool open_outputs(Fit *fit, const char *draws, const char *population) {
    const Model *model = fit->participant.condition->model;
    size_t count = fit->data.group_count;
    if (draws && !(check_not_read(fit, draws) &&
                   draws_file_open(&fit->draws, draws, model, DRAWS, fit->data.is_grouped ? larger(count, 1) : 0,
                                   fit->arena, fit->error)))
        return false;
    return !population ||
           (check_not_read(fit, population) &&
            hierarchy_open(&fit->hierarchy, &fit->participant, count, fit->arena, fit->error) &&
            draws_file_open(&fit->new_participants, population, model, POPULATION_DRAWS, 0, fit->arena, fit->error));
}

static bool load(Fit *fit, const Arguments *arguments) {
    Words assignments = arguments->values[FIT_SET];
    StudyOptions options = {assignments.count, assignments.items, .truth_optional = true};
    if (!fit_request_read(arguments, fit->arena, &fit->request, fit->error) ||
        !(fit->study = study_load(arguments->operands.items[0], &options, fit->error)) ||
        !participant_open(&fit->participant, fit->study, argument(arguments, FIT_CONDITION), fit->request.experiment,
                          fit->error))
        return false;
    const Condition *condition = fit->participant.condition;
    fit_request_complete(&fit->request, fit->study, condition, fit->arena);
    Words operands = {arguments->operands.count - 1, arguments->operands.items + 1};
    return data_load(operands, condition, &fit->request, fit->arena, &fit->data, fit->error) &&
           open_outputs(fit, argument(arguments, FIT_DRAWS), argument(arguments, FIT_POPULATION));
}

static void warn(const Fit *fit) {
    for (size_t i = 0; i < fit->study->warning_count; i++)
        fprintf(stderr, "warning: %s\n", fit->study->warnings[i]);
    for (size_t f = 0; f < fit->data.paths.count; f++)
        data_warn(fit->participant.condition, &fit->request.data, &fit->data.files[f]);
}

/* What concerns all the participants needs an object around their array. */
static void print_json(const Fit *fit) {
    json_t *root = NULL;
    if (fit->trials || fit->population_json) {
        alb_check all = check_summary(&fit->check);
        root = json_pack("{sO so sO*}", "participants", fit->json, "check", check_json(&all), "population",
                         fit->population_json);
    }
    json_dumpf(root                   ? root
               : fit->data.is_grouped ? fit->json
                                      : json_array_get(fit->json, 0),
               stdout, JSON_INDENT(fit->trials ? 0 : 2));
    putchar('\n');
    json_decref(root);
}

static bool refuse_scratch(const Fit *fit) {
    return fail(fit->error, ERROR_MACHINE, "albatross: cannot write a temporary file: %s", strerror(errno));
}

static bool print_reports(Fit *fit, bool as_json) {
    if (as_json)
        fit->json = json_array();
    else if (!(fit->text_stream = file_scratch()))
        return refuse_scratch(fit);
    if (!fit_groups(fit))
        return false;
    warn(fit);
    if (as_json) {
        print_json(fit);
    } else if (fflush(fit->text_stream) == 0 && !ferror(fit->text_stream)) {
        rewind(fit->text_stream);
        for (int c = getc(fit->text_stream); c != EOF; c = getc(fit->text_stream))
            putchar(c);
    } else {
        return refuse_scratch(fit);
    }
    return true;
}

static bool run_fit(const Arguments *arguments, Arena *arena, Error *error) {
    Fit fit = {.arena = arena, .error = error, .trials = argument(arguments, FIT_CURVES) ? json_array() : NULL};
    bool done = load(&fit, arguments) && print_reports(&fit, argument(arguments, FIT_JSON) || fit.trials);
    if (fit.text_stream)
        fclose(fit.text_stream);
    json_decref(fit.json);
    json_decref(fit.population_json);
    json_decref(fit.trials);
    draws_file_discard(&fit.draws);
    draws_file_discard(&fit.new_participants);
    participant_close(&fit.participant);
    study_free(fit.study);
    return done;
}

int fit_command(int argc, char **argv) {
    return command_main(&fit_usage, argc, argv, run_fit);
}
