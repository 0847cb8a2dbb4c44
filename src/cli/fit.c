#include "cli/fit.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include "api/participant.h"
#include "cli/options.h"
#include "cli/table.h"
#include "study/observations.h"

enum { OPTION_CONDITION, OPTION_SET, OPTION_EXPERIMENT, OPTION_JSON };
enum { DIGITS = 6, MOST_OBSERVATIONS = 100000 };

static const Option options[] = {
    [OPTION_CONDITION] = {"--condition", NULL, "NAME", "which condition to use, if the study has several", false},
    [OPTION_SET] = {"--set", NULL, "KEY=VALUE", "replace a key of the study everywhere; the value is YAML", true},
    [OPTION_EXPERIMENT] = {"--experiment", NULL, "N", "which random streams to use, one per participant (default 0)",
                           false},
    [OPTION_JSON] = {"--json", NULL, NULL, "print JSON", false},
};

static const Usage usage = {
    .command = "fit",
    .operands = "STUDY.yaml DATA.csv",
    .least_operands = 2,
    .most_operands = 2,
    .about = "Replay real observations through a condition's model, and say what to measure next.\n"
             "DATA.csv has a column for each input and one for y. It may have no rows.",
    .option_count = LENGTH(options),
    .options = options,
};

typedef struct {
    const Condition *condition;
    const Belief *belief;
    size_t observations;
    double log_evidence;
    alb_summary *summaries;
    Proposal next;
    int selected;
    double *probabilities;
    const char **member_names;
} Report;

static bool read_data(Participant *participant, const char *path, Arena *arena, Error *error) {
    Observations data;
    if (!observations_load(path, participant->condition->target, arena, &data, error))
        return false;
    if (data.inputs.count > MOST_OBSERVATIONS)
        return fail_at(error, (Place){path, 0}, "%zu observations are past the limit of 100,000 steps",
                       data.inputs.count);
    for (size_t row = 0; row < data.inputs.count; row++) {
        Error cause;
        if (!participant_observe(participant, points_row(&data.inputs, row), data.responses[row], &cause))
            return fail_at(error, (Place){path, data.lines[row]}, "data row %zu: %s", row + 1, cause.message);
    }
    return true;
}

static bool make_report(Participant *participant, Arena *arena, Report *report, Error *error) {
    const Condition *condition = participant->condition;
    const Model *model = condition->model;
    *report = (Report){
        .condition = condition,
        .belief = learner_belief(participant->learner),
        .observations = participant->count,
        .log_evidence = condition->learning_rate == 1 && !condition->safebayes ? 0 - participant->log_loss : NAN,
        .summaries = ARENA_NEW(arena, alb_summary, model->quantity_count),
        .probabilities = ARENA_NEW(arena, double, model->member_count),
        .member_names = ARENA_NEW(arena, const char *, model->member_count),
    };
    if (!participant_next(participant, &report->next, error))
        return false;
    for (int q = 0; q < model->quantity_count; q++)
        report->summaries[q] = participant_summary(participant, q);
    for (int m = 0; m < model->member_count; m++)
        report->member_names[m] = model->kind == MODEL_ONE_OF ? model->members[m]->name : arena_format(arena, "%d", m);
    if (model->member_count > 0)
        report->selected = belief_selected(report->belief, report->probabilities);
    return true;
}

static json_t *number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *posterior_json(const Report *report) {
    const Model *model = report->condition->model;
    json_t *posterior = json_object();
    for (int q = 0; q < model->quantity_count; q++) {
        alb_summary summary = report->summaries[q];
        json_object_set_new(posterior, model->quantity_names[q],
                            json_pack("{so so so so so}", "mean", number(summary.mean), "sd", number(summary.sd),
                                      "q025", number(summary.q025), "median", number(summary.median), "q975",
                                      number(summary.q975)));
    }
    return posterior;
}

static json_t *next_json(const Report *report) {
    if (!report->next.exists)
        return json_null();
    const InputSpace *inputs = report->condition->target;
    json_t *next = json_object();
    for (int i = 0; i < inputs->dimension; i++)
        json_object_set_new(next, inputs->names[i], number(report->next.x[i]));
    return next;
}

static json_t *members_json(const Report *report) {
    json_t *members = json_array();
    for (int m = 0; m < report->condition->model->member_count; m++)
        json_array_append_new(members, json_pack("{ss so}", "name", report->member_names[m], "probability",
                                                 number(report->probabilities[m])));
    return members;
}

static json_t *rates_json(const Belief *belief) {
    json_t *rates = json_array();
    for (const RateTrial *trial = belief->trials; trial < belief->trials + belief->trial_count; trial++)
        json_array_append_new(rates, json_pack("{so so so}", "rate", number(trial->posterior->rate), "randomized_loss",
                                               number(trial->randomized_loss), "predictive_loss",
                                               number(trial->predictive_loss)));
    return rates;
}

static void print_json(const Report *report) {
    json_t *root = json_object();
    json_object_set_new(root, "condition", json_string(report->condition->name));
    json_object_set_new(root, "observations", json_integer((json_int_t)report->observations));
    json_object_set_new(root, "log_evidence", number(report->log_evidence));
    json_object_set_new(root, "learning_rate", number(report->belief->in_force->rate));
    json_object_set_new(root, "posterior", posterior_json(report));
    json_object_set_new(root, "next", next_json(report));
    json_object_set_new(root, "candidate", json_integer(report->next.candidate));
    json_object_set_new(root, "information_gain", number(report->next.information_gain));
    if (report->condition->model->member_count > 0) {
        json_object_set_new(root, "selected", json_integer(report->selected));
        json_object_set_new(root, "members", members_json(report));
    }
    if (report->condition->safebayes)
        json_object_set_new(root, "rates", rates_json(report->belief));
    json_dumpf(root, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(root);
}

static TextTable start_table(const char *const *headings, size_t columns, size_t text_columns) {
    TextTable table = {.columns = columns, .text_columns = text_columns};
    for (size_t c = 0; c < columns; c++)
        text_table_add(&table, headings[c]);
    putchar('\n');
    return table;
}

static void print_posterior(const Report *report) {
    static const char *const headings[] = {"parameter", "mean", "sd", "2.5%", "median", "97.5%"};
    const Model *model = report->condition->model;
    TextTable table = start_table(headings, LENGTH(headings), 1);
    for (int q = 0; q < model->quantity_count; q++) {
        alb_summary summary = report->summaries[q];
        const double values[] = {summary.mean, summary.sd, summary.q025, summary.median, summary.q975};
        text_table_add(&table, model->quantity_names[q]);
        for (size_t v = 0; v < LENGTH(values); v++)
            text_table_number(&table, values[v], DIGITS);
    }
    text_table_print(&table, stdout);
}

static void print_members(const Report *report) {
    const Model *model = report->condition->model;
    const char *const headings[] = {model->kind == MODEL_NESTED ? "order" : "member", "probability", "selected"};
    TextTable table = start_table(headings, LENGTH(headings), 1);
    for (int m = 0; m < model->member_count; m++) {
        text_table_add(&table, report->member_names[m]);
        text_table_number(&table, report->probabilities[m], DIGITS);
        text_table_add(&table, m == report->selected ? "*" : "");
    }
    text_table_print(&table, stdout);
}

static void print_rates(const Belief *belief) {
    static const char *const headings[] = {"rate", "randomized loss", "predictive loss", "in force"};
    TextTable table = start_table(headings, LENGTH(headings), 1);
    for (const RateTrial *trial = belief->trials; trial < belief->trials + belief->trial_count; trial++) {
        text_table_add(&table, arena_format(&table.arena, "%.*g", DIGITS, trial->posterior->rate));
        text_table_number(&table, trial->randomized_loss, DIGITS);
        text_table_number(&table, trial->predictive_loss, DIGITS);
        text_table_add(&table, trial->posterior == belief->in_force ? "*" : "");
    }
    text_table_print(&table, stdout);
}

static void print_next(const Report *report) {
    if (!report->next.exists) {
        printf("\nnext: none, since every candidate has been used\n");
        return;
    }
    const InputSpace *inputs = report->condition->target;
    printf("\nnext:");
    for (int i = 0; i < inputs->dimension; i++)
        printf("%s %s = %.15g", i > 0 ? "," : "", inputs->names[i], report->next.x[i]);
    if (report->next.candidate >= 0)
        printf(" (candidate %lld)", (long long)report->next.candidate);
    printf("\ninformation gain: %.*g nats\n", DIGITS, report->next.information_gain);
}

static void print_text(const Report *report) {
    printf("condition: %s\nobservations: %zu\n", report->condition->name, report->observations);
    if (isnan(report->log_evidence))
        printf("learning rate: %.*g\n", DIGITS, report->belief->in_force->rate);
    else
        printf("log evidence: %.*g\n", DIGITS, report->log_evidence);
    if (report->condition->model->quantity_count > 0)
        print_posterior(report);
    if (report->condition->model->member_count > 0)
        print_members(report);
    if (report->condition->safebayes)
        print_rates(report->belief);
    print_next(report);
}

static bool read_experiment(const char *text, uint64_t *experiment, Error *error) {
    const char *rest = text ? read_whole_number(text, experiment) : "";
    if (rest && *rest == '\0')
        return true;
    return fail_at(error, (Place){"--experiment", 0}, "expected a whole number from 0, not '%s'", text);
}

static bool fit(const Arguments *arguments, Arena *arena, Error *error) {
    uint64_t experiment = 0;
    if (!read_experiment(argument(arguments, OPTION_EXPERIMENT), &experiment, error))
        return false;
    Words assignments = arguments->values[OPTION_SET];
    StudyOptions study_options = {assignments.count, assignments.items, .truth_optional = true};
    Study *study = study_load(arguments->operands.items[0], &study_options, error);
    if (!study)
        return false;

    Participant participant;
    Report report;
    bool done = participant_open(&participant, study, argument(arguments, OPTION_CONDITION), experiment, error) &&
                read_data(&participant, arguments->operands.items[1], arena, error) &&
                make_report(&participant, arena, &report, error);
    if (done)
        (argument(arguments, OPTION_JSON) ? print_json : print_text)(&report);
    participant_close(&participant);
    study_free(study);
    return done;
}

int fit_command(int argc, char **argv) {
    Arena arena = {0};
    Arguments arguments;
    Error error;
    int status = EXIT_SUCCESS;
    if (!arguments_parse(&usage, argc, argv, &arena, &arguments, &error))
        status = error_print(&error);
    else if (arguments.help)
        status = usage_print(&usage);
    else if (!fit(&arguments, &arena, &error))
        status = error_print(&error);
    arena_free(&arena);
    return status;
}
