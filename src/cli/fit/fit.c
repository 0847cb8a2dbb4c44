#include "cli/fit/fit.h"

#include <stdlib.h>

#include "cli/fit/draws_file.h"
#include "cli/fit/report.h"
#include "cli/fit/request.h"
#include "cli/fit/warnings.h"
#include "study/load.h"

enum { MOST_OBSERVATIONS = 100000 };

typedef struct {
    FitRequest request;
    Study *study;
    Participant participant;
    Observations data;
    CandidateSet candidates; /* made only if repeats are off */
    DrawsFile draws;

    /* The reports wait in one of these, so that a refusal prints none of them. */
    json_t *json;
    FILE *text_stream;
    char *text;
    size_t text_size;

    Arena *arena;
    Error *error;
} Fit;

/* The rows of one fit, as a linked list. */
typedef struct {
    const char *name; /* NULL without --by */
    size_t count, first_row;
    const size_t *next_row;
} Group;

static Group *make_groups(const Fit *fit, size_t count) {
    const Observations *data = &fit->data;
    Group *groups = ARENA_NEW(fit->arena, Group, count);
    size_t *next_row = ARENA_NEW(fit->arena, size_t, data->inputs.count);
    for (size_t g = 0; g < count; g++)
        groups[g] = (Group){fit->request.data.group_header ? data->group_names.names[g] : NULL, .next_row = next_row};
    for (size_t row = data->inputs.count; row-- > 0;) {
        Group *group = &groups[data->groups[row]];
        next_row[row] = group->first_row;
        group->first_row = row;
        group->count++;
    }
    return groups;
}

/* Inputs that several candidates share do not say which was used up. It was the one proposed, if that is among them. */
static bool propose_among_twins(Fit *fit, const double *x, Error *error) {
    const Condition *condition = fit->participant.condition;
    size_t found = condition->repeats ? NO_CANDIDATE : candidate_set_find(&fit->candidates, x);
    if (found == NO_CANDIDATE || fit->candidates.twins[found] == NO_CANDIDATE)
        return true;
    for (int i = 0; i < condition->target->dimension; i++)
        if (condition->roles[i] == INPUT_GIVEN &&
            !participant_give(&fit->participant, condition->target->names[i], x[i], error))
            return false;
    Proposal proposal;
    return participant_next(&fit->participant, &proposal, error);
}

static bool observe_group(Fit *fit, const Group *group) {
    const Observations *data = &fit->data;
    const char *path = data->table.place.file;
    if (group->count > MOST_OBSERVATIONS)
        return fail_at(fit->error, (Place){path, 0}, "%zu observations are past the limit of 100,000 steps",
                       group->count);
    bool warned = !fit->participant.condition->may_stop;
    for (size_t i = 0, row = group->first_row; i < group->count; i++, row = group->next_row[row]) {
        if (!warned && learner_stopped(fit->participant.learner)) {
            fprintf(stderr,
                    "warning: %s:%d: the protocol had stopped before this row; it and the rest are still used\n", path,
                    data->lines[row]);
            warned = true;
        }
        Site site = {points_row(&data->inputs, row), data->candidates[row]};
        Error cause;
        if ((site.candidate == NO_CANDIDATE && !propose_among_twins(fit, site.x, &cause)) ||
            !participant_observe(&fit->participant, site, data->responses[row], &cause))
            return fail_at(fit->error, (Place){path, data->lines[row]}, "data row %zu: %s", row + 1, cause.message);
    }
    return true;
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
    if (!fit->data.named_table || !report->next.exists)
        return;
    size_t row = request->rows_are_candidates ? report->next.candidate : NO_CANDIDATE;
    for (size_t r = 0; row == NO_CANDIDATE && r < request->rows.count; r++)
        if (inputs_agree(report->condition, report->next.x, points_row(&request->rows, r)))
            row = r;
    if (row != NO_CANDIDATE)
        fit_report_add_row(report, fit->data.named_table, row, fit->arena);
}

static bool fit_group(Fit *fit, const Group *group) {
    FitReport report;
    if (!observe_group(fit, group) || !give_inputs(fit) ||
        !fit_report_make(&fit->participant, fit->arena, &report, fit->error))
        return false;
    report.group = group->name;
    add_named_row(fit, &report);
    warn_of_posterior(report.belief,
                      group->name ? arena_format(fit->arena, " (group '%s')", excerpt(group->name).text) : "");
    if (fit->json) {
        json_array_append_new(fit->json, fit_report_json(&report));
    } else {
        fputs(ftell(fit->text_stream) > 0 ? "\n" : "", fit->text_stream);
        fit_report_print(&report, fit->text_stream);
    }
    return !fit->draws.stream || draws_file_add(&fit->draws, &fit->participant, group->name, fit->error);
}

static bool fit_groups(Fit *fit) {
    size_t count = fit->request.data.group_header ? fit->data.group_names.count : 1;
    const Group *groups = make_groups(fit, count);
    for (size_t g = 0; g < count; g++) {
        if (g > 0)
            participant_restart(&fit->participant);
        if (!fit_group(fit, &groups[g]))
            return false;
    }
    return !fit->draws.stream || draws_file_finish(&fit->draws, fit->error);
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
    if (!observations_load(arguments->operands.items[1], &fit->request.data, fit->arena, &fit->data, fit->error))
        return false;
    if (!condition->repeats) {
        fit->candidates = candidate_set_make(learner_setup(fit->participant.learner), fit->arena);
        candidate_set_reset(&fit->candidates);
    }
    const char *draws = argument(arguments, FIT_DRAWS);
    return !draws || draws_file_open(&fit->draws, draws, condition->model, fit->request.data.group_header != NULL,
                                     fit->arena, fit->error);
}

static void warn(const Fit *fit) {
    for (size_t i = 0; i < fit->study->warning_count; i++)
        fprintf(stderr, "warning: %s\n", fit->study->warnings[i]);
    warn_of_data(fit->participant.condition, &fit->request.data, &fit->data);
    if (!fit->participant.condition->repeats)
        warn_of_unmatched_rows(&fit->candidates, &fit->data);
}

static bool print_reports(Fit *fit, bool as_json) {
    if (as_json)
        fit->json = json_array();
    else if (!(fit->text_stream = open_memstream(&fit->text, &fit->text_size)))
        return fail(fit->error, ERROR_MACHINE, "albatross: out of memory");
    if (!fit_groups(fit))
        return false;
    warn(fit);
    if (as_json) {
        json_dumpf(fit->request.data.group_header ? fit->json : json_array_get(fit->json, 0), stdout, JSON_INDENT(2));
        putchar('\n');
    } else if (fflush(fit->text_stream) == 0) {
        fputs(fit->text, stdout);
    } else {
        return fail(fit->error, ERROR_MACHINE, "albatross: out of memory");
    }
    return true;
}

static bool run_fit(const Arguments *arguments, Arena *arena, Error *error) {
    Fit fit = {.arena = arena, .error = error};
    bool done = load(&fit, arguments) && print_reports(&fit, argument(arguments, FIT_JSON) != NULL);
    if (fit.text_stream)
        fclose(fit.text_stream);
    free(fit.text);
    json_decref(fit.json);
    draws_file_discard(&fit.draws);
    participant_close(&fit.participant);
    study_free(fit.study);
    return done;
}

int fit_command(int argc, char **argv) {
    Arena arena = {0};
    Arguments arguments;
    Error error;
    int status = EXIT_SUCCESS;
    bool parsed = arguments_parse(&fit_usage, argc, argv, &arena, &arguments, &error);
    if (parsed && arguments.help)
        status = usage_print(&fit_usage);
    else if (!parsed || !run_fit(&arguments, &arena, &error))
        status = error_print(&error);
    arena_free(&arena);
    return status;
}
