#include <inttypes.h>
#include <stdio.h>

#include "cli/cause.h"
#include "cli/commands.h"
#include "cli/history.h"
#include "cli/job.h"
#include "cli/progress.h"
#include "cli/summary/summary.h"
#include "dispatch/master.h"
#include "process/signals.h"

enum { SOME_FAILED = 3 };
/* A smaller file is built too quickly for anyone to wonder at the silence. */
static const double SLOW_BUILD_BYTES = 200e6;

typedef struct {
    Job *job;
    const char *kernel;
    Store *store;
    Schedule *schedule;
    size_t record_length;
    bool found_damage;
    uint64_t counts[STATUS_COUNT];  /* of the requested experiments, whichever run finished them */
    Example examples[STATUS_COUNT]; /* from this run */
} Run;

static void make_schedule(Run *run) {
    Job *job = run->job;
    Span experiments = request_experiments(&job->request);
    StatusView *views = ARENA_NEW(&job->arena, StatusView, job->study->condition_count);
    for (size_t i = 0; i < job->study->condition_count; i++) {
        if (!job->request.chosen[i])
            continue;
        views[i] = store_status(run->store, i);
        for (uint64_t j = 0; j < experiments.count; j++) {
            uint8_t status = views[i].status[j * views[i].pitch];
            run->counts[needs_computing(status) ? STATUS_PENDING : status]++;
        }
    }
    run->schedule =
        schedule_new(experiments, views, job->study->condition_count, job->team.size * job->threads, &job->arena);
}

static void announce_build(const char *name, double bytes, bool copies_results) {
    if (bytes >= SLOW_BUILD_BYTES)
        fprintf(stderr, "%s: %s of %s\n", name,
                copies_results ? "copying the results into a new file" : "making a file", size_text(bytes).text);
}

static void announce(const Run *run) {
    Job *job = run->job;
    ExperimentCounts experiments = schedule_counts(run->schedule);
    uint64_t pending = run->counts[STATUS_PENDING];
    const char *other = history_other_kernel(&store_catalog(run->store)->history, run->kernel, &job->arena);
    if (other && pending > 0)
        fprintf(stderr, "%s: has results from the %s kernel, and goes on with %s; they may differ in the last digits\n",
                job->request.output, other, run->kernel);
    if (store_omits_history(run->store))
        fprintf(stderr, "%s: cannot be copied to add this command to its history, and goes on without that line\n",
                job->request.output);
    if (job->quiet)
        return;
    job_print_warnings(job);
    if (pending == 0) {
        fprintf(stderr, "%s: nothing to run, since %s\n", job->request.output,
                experiments.total > 0 ? "all that was asked for is finished" : "this shard has no experiments");
        return;
    }
    int engines = job->team.size * job->threads;
    fprintf(stderr, "%s: %" PRIu64 " experiment%s to run on %d %s%s with the %s kernel", job->request.output, pending,
            pending == 1 ? "" : "s", engines, job->threads > 1 ? "core" : "rank", engines == 1 ? "" : "s", run->kernel);
    if (experiments.earlier > 0)
        fprintf(stderr, ", resuming after %" PRIu64, experiments.earlier);
    fputc('\n', stderr);
}

/* The first in the study's order, so that the message does not depend on which rank was quickest. */
static void keep_example(Run *run, const Example *example) {
    Example *kept = &run->examples[example->status];
    if (kept->status == STATUS_PENDING || example->condition < kept->condition ||
        (example->condition == kept->condition && example->experiment < kept->experiment))
        *kept = *example;
}

/* Passes over the experiments that another rank has reported first, which are marked as pending. */
static bool save(Run *run, Report *report, Error *error) {
    Order finished = report->finished;
    const uint8_t *status = report_status(report);
    if (report->example.status != STATUS_PENDING)
        keep_example(run, &report->example);
    for (uint64_t end = 0; end < finished.experiments.count; end++) {
        uint64_t first = end;
        for (; end < finished.experiments.count && status[end] != STATUS_PENDING; end++)
            run->counts[status[end]]++;
        run->counts[STATUS_PENDING] -= end - first;
        if (end > first &&
            !store_put(run->store, finished.condition, span_select(finished.experiments, (Span){first, 1, end - first}),
                       status + first, report_records(report) + first * run->record_length, error))
            return false;
    }
    return true;
}

static void gather(Run *run, Master *master, Error *error) {
    Progress progress = progress_start(run->schedule);
    while (master_active(master)) {
        Report *report = master_next(master);
        if (report && error->kind == ERROR_NONE && !save(run, report, error))
            master_stop(master);
        deallocate(report);
        if (store_is_disturbed(run->store))
            master_stop(master);
        if (master_stopping(master))
            store_hurry(run->store);
        if (!run->job->quiet)
            progress_update(&progress);
    }
    if (!run->job->quiet)
        progress_end(&progress);
}

static bool print_failures(const Run *run) {
    bool any = false;
    for (int status = STATUS_DONE + 1; status < STATUS_COUNT; status++) {
        uint64_t count = run->counts[status];
        if (count == 0)
            continue;
        any = true;
        const Example *example = &run->examples[status];
        fprintf(stderr, "%" PRIu64 " experiment%s failed with %s", count, count == 1 ? "" : "s",
                cause_text(status).text);
        if (example->status == STATUS_PENDING)
            fputs(", in an earlier run; failures are not retried\n", stderr);
        else
            fprintf(stderr, ", such as experiment %" PRIu64 " of %s:\n%s\n", example->experiment,
                    run->job->study->conditions[example->condition].name, example->why.message);
    }
    return any;
}

static const char *resumer(const Run *run) {
    return run->job->request.overwrite ? "the command without --overwrite" : "the same command";
}

/* What has become of the file matters more than an earlier failure to write to it. */
static void close_store(Run *run, Error *error) {
    Error closing = {0};
    bool undisturbed = true;
    if (!store_close(run->store, &undisturbed, &closing) && (error->kind == ERROR_NONE || !undisturbed))
        *error = closing;
    if (error->kind != ERROR_NONE && undisturbed)
        error_append(error, "\nWhat was saved is kept, and %s carries on.", resumer(run));
}

static int conclude(const Run *run, Error *error) {
    const char *output = run->job->request.output;
    uint64_t total = schedule_counts(run->schedule).total, pending = run->counts[STATUS_PENDING];
    if (error->kind != ERROR_NONE)
        return error_print(error);
    if (pending > 0) {
        print_failures(run);
        fprintf(stderr, "%s: stopped by a signal with %" PRIu64 " of %" PRIu64 " experiments saved; %s carries on\n",
                output, total - pending, total, resumer(run));
        return ERROR_STOPPED;
    }
    /* The file was checked on opening. Damage in what was not asked for is still there, and must be left out. */
    if (!summary_print(output, SUMMARY_TABLE, run->found_damage, error))
        return error_print(error);
    fflush(stdout);
    return print_failures(run) ? SOME_FAILED : 0;
}

static int run_job(Job *job) {
    Error error = {0};
    Run run = {
        .job = job, .kernel = kernels_for(job->team.kernel)->name, .record_length = record_layout(job->study).total};
    const char *history = history_line(run.kernel, job->argc, job->argv, &job->arena);
    run.store = store_open(&job->request, history, job->quiet ? NULL : announce_build, &error);
    if (!run.store)
        return error_print(&error);
    run.found_damage = store_found_damage(run.store);
    make_schedule(&run);
    announce(&run);

    Master *master = NULL;
    if (run.counts[STATUS_PENDING] > 0)
        master = master_start(&job->team, job->threads, job->study, &job->options, run.schedule, &error);
    if (master)
        gather(&run, master, &error);
    close_store(&run, &error);

    int status = conclude(&run, &error);
    if (master)
        master_finish(master, status);
    return status;
}

int run_command(int argc, char **argv) {
    signals_catch();
    return job_main(argc, argv,
                    "Simulates a study into a results file, and prints the summary. It works alone, under mpirun and\n"
                    "under srun. Running it again resumes the file, or extends it with more experiments or conditions.",
                    run_job);
}
