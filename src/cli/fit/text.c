#include <ctype.h>
#include <math.h>

#include "cli/fit/report.h"
#include "cli/table.h"

enum { DIGITS = 6 };

static void print_posterior(const FitReport *report, FILE *stream) {
    static const char *const headings[] = {"parameter", "mean", "sd", "2.5%", "median", "97.5%"};
    const Model *model = report->condition->model;
    TextTable table = text_table_start(headings, LENGTH(headings), 1);
    for (int q = 0; q < model->quantity_count; q++) {
        alb_summary summary = report->summaries[q];
        const double values[] = {summary.mean, summary.sd, summary.q025, summary.median, summary.q975};
        text_table_add(&table, model->quantity_names[q]);
        for (size_t v = 0; v < LENGTH(values); v++)
            text_table_number(&table, values[v], DIGITS);
    }
    fputc('\n', stream);
    text_table_print(&table, stream);
}

static void print_members(const FitReport *report, FILE *stream) {
    const Model *model = report->condition->model;
    const char *const headings[] = {model->kind == MODEL_NESTED ? "order" : "member", "probability", "selected"};
    TextTable table = text_table_start(headings, LENGTH(headings), 1);
    for (int m = 0; m < model->member_count; m++) {
        text_table_add(&table, report->member_names[m]);
        text_table_number(&table, report->probabilities[m], DIGITS);
        text_table_add(&table, m == report->selected ? "*" : "");
    }
    fputc('\n', stream);
    text_table_print(&table, stream);
}

static void print_rates(const Belief *belief, FILE *stream) {
    static const char *const headings[] = {"rate", "randomized loss", "predictive loss", "in force"};
    TextTable table = text_table_start(headings, LENGTH(headings), 1);
    for (const Tempered *at_rate = belief->tempered; at_rate < belief->tempered + belief->rate_count; at_rate++) {
        text_table_add(&table, arena_format(&table.arena, "%.*g", DIGITS, at_rate->posterior->rate));
        text_table_number(&table, at_rate->randomized_loss, DIGITS);
        text_table_number(&table, at_rate->predictive_loss, DIGITS);
        text_table_add(&table, at_rate->posterior == belief->in_force ? "*" : "");
    }
    fputc('\n', stream);
    text_table_print(&table, stream);
}

/* A user's text must not break its line, or steer the terminal. */
static void print_safely(const char *before, const char *text, FILE *stream) {
    fputs(before, stream);
    for (; *text; text++)
        fputc(iscntrl((unsigned char)*text) ? '?' : *text, stream);
}

static void print_next(const FitReport *report, FILE *stream) {
    const Proposal *next = &report->next;
    if (next->lacking) {
        fprintf(stream, "next: unknown without --given %s=VALUE\n", next->lacking);
        return;
    }
    if (!next->exists) {
        fprintf(stream, "next: none, since %s\n", report->stop_reason);
        return;
    }
    const char *separator = "next: ";
    for (size_t k = 0; k < report->cell_count; k++, separator = ", ") {
        print_safely(separator, report->cells[k].header, stream);
        print_safely(" = ", report->cells[k].text, stream);
    }
    const InputSpace *inputs = report->condition->target;
    for (int i = 0; i < inputs->dimension; i++) {
        if (isnan(next->x[i]))
            continue;
        fprintf(stream, "%s%s = %.15g", separator, inputs->names[i], next->x[i]);
        separator = ", ";
    }
    if (next->candidate != NO_CANDIDATE)
        fprintf(stream, " (candidate %zu)", next->candidate);
    fprintf(stream, "\ninformation gain: %.*g nats\n", DIGITS, report->information_gain);
}

void check_print(const alb_check *check, FILE *stream) {
    static const char *const findings[CHECK_KIND_COUNT] = {
        [CHECK_SHAPE] = "the mean response is off at some inputs",
        [CHECK_LAPSES] = "some responses are guesses or outliers",
        [CHECK_SPREAD] = "the responses vary more or less than it says",
        [CHECK_DRIFT] = "the responses change with time",
        [CHECK_CARRY_OVER] = "a response depends on the trial before"};
    int leading = 0;
    for (int k = 0; k < CHECK_KIND_COUNT; k++)
        leading = check->kinds[k] > check->kinds[leading] ? k : leading;
    if (check->wrong)
        fprintf(stream, "check: THE MODEL IS WRONG, most likely in that %s\n", findings[leading]);
    else
        fputs("check: no clear evidence against the model\n", stream);
    fprintf(stream, "  log e-value: at most %.2f, where 3.00 rejects; now", check->log_evidence);
    for (int k = 0; k < CHECK_KIND_COUNT; k++)
        if (!isnan(check->kinds[k]))
            fprintf(stream, "%s %s %.2f", k > 0 ? "," : "", check_kind_names[k], check->kinds[k]);
    fprintf(stream, "\n  misspecification: %.2g nats, with a 95%% interval from %.2g to %.2g\n", check->median,
            check->q025, check->q975);
}

void fit_report_print(const FitReport *report, FILE *stream) {
    const Condition *condition = report->condition;
    if (report->group) {
        print_safely("group: ", report->group, stream);
        fputc('\n', stream);
    }
    fprintf(stream, "condition: %s\nobservations: %zu\n", condition->name, report->observations);
    if (isnan(report->log_evidence))
        fprintf(stream, "learning rate: %.*g\n", DIGITS, report->belief->in_force->rate);
    else
        fprintf(stream, "log evidence: %.*g\n", DIGITS, report->log_evidence);
    if (condition->model->quantity_count > 0)
        print_posterior(report, stream);
    if (condition->model->member_count > 0)
        print_members(report, stream);
    if (condition->safebayes)
        print_rates(report->belief, stream);
    fputc('\n', stream);
    check_print(&report->check, stream);
    fputc('\n', stream);
    if (condition->has_estimate && isnan(report->estimate))
        fputs("estimate: none\n", stream);
    else if (condition->has_estimate)
        fprintf(stream, "estimate: %.*g\n", DIGITS, report->estimate);
    for (size_t d = 0; d < report->decision_names.count; d++) {
        const char *answer = report->decisions[d] != 0 ? "yes" : "no";
        print_safely("decision ", report->decision_names.names[d], stream);
        fprintf(stream, ": %s\n", isnan(report->decisions[d]) ? "unknown" : answer);
    }
    print_next(report, stream);
}
