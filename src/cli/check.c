#include <inttypes.h>
#include <math.h>

#include "cli/cause.h"
#include "cli/commands.h"
#include "cli/design_text.h"
#include "cli/job.h"
#include "cli/plans.h"
#include "cli/progress.h"
#include "cli/table.h"
#include "cli/timing.h"

/* Beyond those in a plan: the copies of a record that wait for the disk or the network, when one is large. */
static const double RECORD_COPIES = 4;

typedef struct {
    uint64_t pending;
    double seconds, bytes;
    size_t scaled, unknown; /* conditions whose cost was not measured on whole experiments */
} Totals;

static bool has_cost(const Timing *timing) {
    return timing->kind == TIMING_SCALED || timing->kind == TIMING_MEASURED;
}

static Timing typical_timing(const Study *study, const Timing *timings) {
    double seconds = 0, setup_seconds = 0, count = 0;
    for (const Timing *timing = timings; timing < timings + study->condition_count; timing++) {
        if (!has_cost(timing))
            continue;
        seconds += timing->seconds;
        setup_seconds += timing->setup_seconds;
        count++;
    }
    return count > 0 ? (Timing){.seconds = seconds / count, .setup_seconds = setup_seconds / count}
                     : (Timing){.seconds = NAN};
}

static double seconds_for(const Timing *timing, uint64_t experiments) {
    return experiments > 0 ? timing->setup_seconds + (double)experiments * timing->seconds : 0;
}

static void add_cost(TextTable *table, const Timing *timing) {
    if (has_cost(timing))
        text_table_add(table, arena_format(&table->arena, "%s%s", timing->kind == TIMING_SCALED ? "~" : "",
                                           duration_text(timing->seconds).text));
    else
        text_table_add(table, timing->kind == TIMING_UNFINISHED ? "cut off" : "untried");
}

static Totals print_conditions(const Job *job, const Forecast *forecast, const Timing *timings) {
    static const char *const headings[] = {"condition",  "truth",  "model",  "design",        "method",
                                           "candidates", "memory", "to run", "per experiment"};
    const Study *study = job->study;
    TextTable table = text_table_start(headings, LENGTH(headings), 5);

    Totals totals = {0};
    Timing typical = typical_timing(study, timings);
    double overhead = forecast->memory + RECORD_COPIES * (double)(record_layout(study).total * sizeof(double));
    for (size_t i = 0; i < study->condition_count; i++) {
        if (!job->request.chosen[i])
            continue;
        const Condition *condition = &study->conditions[i];
        const Plan *plan = &job->plans[i];
        const char *texts[] = {condition->name, condition->truth->name, condition->model->name, condition->design_name,
                               plan->method};
        for (size_t j = 0; j < LENGTH(texts); j++)
            text_table_add(&table, texts[j]);
        text_table_count(&table, plan->candidates);
        text_table_add(&table, size_text(plan->bytes + overhead).text);
        text_table_count(&table, forecast->pending[i]);
        add_cost(&table, &timings[i]);

        totals.pending += forecast->pending[i];
        totals.seconds += seconds_for(has_cost(&timings[i]) ? &timings[i] : &typical, forecast->pending[i]);
        totals.bytes = fmax(totals.bytes, plan->bytes + overhead);
        totals.scaled += timings[i].kind == TIMING_SCALED;
        totals.unknown += !has_cost(&timings[i]);
    }
    text_table_print(&table, stdout);
    return totals;
}

static void print_estimate(const Job *job, const Totals *totals) {
    if (isnan(totals->seconds)) {
        puts("Estimate:         no core-hours can be given, since the trial was cut off before it finished a step");
        return;
    }
    double hours = totals->seconds / 3600;
    int decimals = (hours < 0.1) + (hours < 1) + (hours < 10);
    printf("Estimate:         %.*f", decimals, fmax(hours, totals->pending > 0 ? 0.001 : 0));
    printf(" core-hours (%s on one core), from a short trial with the %s kernel\n", duration_text(totals->seconds).text,
           kernels_for(job->team.kernel)->name);
    if (totals->scaled > 0)
        puts("                  ~ is scaled up from the first steps of one experiment, and is rough");
    if (totals->unknown > 0)
        printf(
            "                  the trial ran out of time, so %zu conditions count at the others' mean cost; time one "
            "with --only\n",
            totals->unknown);
}

static void print_doubts(const Job *job, const Forecast *forecast, const Timing *timings) {
    job_print_warnings(job);
    for (size_t i = 0; i < job->study->condition_count; i++)
        if (timings[i].failure != STATUS_PENDING)
            fprintf(stderr, "warning: a trial of %s failed with %s:\n%s\n", job->study->conditions[i].name,
                    cause_text(timings[i].failure).text, timings[i].why.message);
    if (forecast->conflict.kind != ERROR_NONE)
        fprintf(stderr, "warning: `run` would refuse its output:\n%s\n", forecast->conflict.message);
}

static int check_job(Job *job) {
    Error error = {0};
    Forecast forecast;
    if (!store_forecast(&job->request, &job->arena, &forecast, &error))
        return error_print(&error);
    const Timing *timings = time_conditions(&job->request, kernels_for(job->team.kernel), &job->arena, &error);
    if (!timings)
        return error_print(&error);

    Totals totals = print_conditions(job, &forecast, timings);
    printf("\nTo run:           %" PRIu64 " experiments of %zu steps\n", totals.pending, job->study->steps);
    printf("Memory per rank:  at most %s\n", size_text(totals.bytes).text);
    printf("Output size:      %s, in %s%s\n", size_text(forecast.bytes).text, job->request.output,
           forecast.resumes ? ", which would be resumed" : "");
    print_estimate(job, &totals);
    plans_print(job);
    fflush(stdout);
    if (!job->quiet)
        print_doubts(job, &forecast, timings);
    return 0;
}

int check_command(int argc, char **argv) {
    if (design_text_is_asked_for(argc, argv))
        return design_text_command(argc, argv);
    return job_main(argc, argv,
                    "Checks a study, and shows what `run` would do with the same options: the conditions and their\n"
                    "methods, the memory for each rank, the size of the output, and the core-hours, from a trial of a\n"
                    "few seconds. It writes nothing.\n\n"
                    "`albatross check --design NAME` prints the text of a design that comes with albatross instead.",
                    check_job);
}
