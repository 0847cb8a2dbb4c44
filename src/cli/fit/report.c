#include "cli/fit/report.h"

#include <jansson.h>
#include <math.h>

#include "cli/table.h"

enum { DIGITS = 6 };

bool fit_report_make(Participant *participant, Arena *arena, FitReport *report, Error *error) {
    const Condition *condition = participant->condition;
    const Model *model = condition->model;
    *report = (FitReport){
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

static json_t *posterior_json(const FitReport *report) {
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

static json_t *next_json(const FitReport *report) {
    if (!report->next.exists)
        return json_null();
    const InputSpace *inputs = report->condition->target;
    json_t *next = json_object();
    for (int i = 0; i < inputs->dimension; i++)
        json_object_set_new(next, inputs->names[i], number(report->next.x[i]));
    return next;
}

static json_t *members_json(const FitReport *report) {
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

void fit_report_print_json(const FitReport *report) {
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

static void print_posterior(const FitReport *report) {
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

static void print_members(const FitReport *report) {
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

static void print_next(const FitReport *report) {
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

void fit_report_print_text(const FitReport *report) {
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
