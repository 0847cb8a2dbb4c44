#include "cli/job.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/index.h"
#include "base/machine.h"
#include "base/path.h"
#include "base/text.h"
#include "dispatch/worker.h"
#include "process/signals.h"
#include "study/load.h"

enum { OUTPUT, EXPERIMENTS, SEED, SET, ONLY, SHARD, STRESS, CORES, OVERWRITE, QUIET };

enum { MOST_CORES = 4096 };
#ifdef HAVE_MPI
#define DEFAULT_CORES "1"
#else
#define DEFAULT_CORES "all"
#endif

static const Option options[] = {
    [OUTPUT] = {"--output", "-o", "OUT.h5", "the results file; by default named after the study, in this folder",
                false},
    [EXPERIMENTS] = {"--experiments", NULL, "N", "how many experiments for each condition", false},
    [SEED] = {"--seed", NULL, "N", "the seed of all random numbers", false},
    [SET] = {"--set", NULL, "KEY=VALUE", "replace a key of the study everywhere; the value is YAML", true},
    [ONLY] = {"--only", NULL, "CONDITION", "just this condition", true},
    [SHARD] = {"--shard", NULL, "I/N", "just the experiments whose index is I modulo N, with I from 0", false},
    [STRESS] = {"--stress", NULL, NULL, "cross every condition with each kind and size of misfit", false},
    [CORES] = {"--cores", NULL, "N", "without mpirun, compute on this many cores, or on `all`", false},
    [OVERWRITE] = {"--overwrite", NULL, NULL, "discard the results file, if there is one, and start afresh", false},
    [QUIET] = {"--quiet", NULL, NULL, "show no progress and no warnings", false},
};

static bool read_shard(const char *text, Request *request, Error *error) {
    request->shard_count = 1;
    if (!text)
        return true;
    const char *rest = read_whole_number(text, &request->shard_index);
    rest = rest && *rest == '/' ? read_whole_number(rest + 1, &request->shard_count) : NULL;
    if (!rest || *rest || request->shard_index >= request->shard_count)
        return fail_at(error, (Place){"--shard", 0}, "needs I/N with I from 0 to N - 1, such as 0/4, not '%s'", text);
    return true;
}

static StudyOptions read_assignments(const Arguments *arguments, Arena *arena) {
    const Words *sets = &arguments->values[SET];
    const char **assignments = ARENA_NEW(arena, const char *, sets->count + 2);
    size_t count = 0;
    for (; count < sets->count; count++)
        assignments[count] = sets->items[count];
    if (argument(arguments, EXPERIMENTS))
        assignments[count++] = arena_format(arena, "experiments=%s", argument(arguments, EXPERIMENTS));
    if (argument(arguments, SEED))
        assignments[count++] = arena_format(arena, "seed=%s", argument(arguments, SEED));
    return (StudyOptions){
        .assignment_count = count, .assignments = assignments, .stress = argument(arguments, STRESS) != NULL};
}

static const char *default_output(const char *study, Arena *arena) {
    const char *base = path_name(study), *dot = strrchr(base, '.');
    return arena_format(arena, "%.*s.h5", (int)(dot && dot > base ? (size_t)(dot - base) : strlen(base)), base);
}

static bool choose_conditions(Job *job, const Words *names, Error *error) {
    const Study *study = job->study;
    bool *chosen = ARENA_NEW(&job->arena, bool, study->condition_count);
    job->request.chosen = chosen;
    for (size_t i = 0; i < study->condition_count; i++)
        chosen[i] = names->count == 0;
    for (size_t i = 0; i < names->count; i++) {
        const Condition *condition = study_find_condition(study, names->items[i], error);
        if (!condition)
            return false;
        chosen[condition - study->conditions] = true;
    }
    return true;
}

static bool plan_conditions(Job *job, Error *error) {
    const Study *study = job->study;
    job->plans = ARENA_NEW(&job->arena, Plan, study->condition_count);
    for (size_t i = 0; i < study->condition_count; i++)
        if (job->request.chosen[i] &&
            (!keep_going(error) || !plan_condition(study, &study->conditions[i], &job->arena, &job->plans[i], error)))
            return false;
    return true;
}

static size_t most_memory(const Job *job) {
    size_t most = 0;
    for (size_t i = 0; i < job->study->condition_count; i++)
        if (job->plans[i].bytes > job->plans[most].bytes)
            most = i;
    return most;
}

/* Every core that this process may use and that the memory allows. */
static int all_cores(const Job *job) {
    cpu_set_t allowed;
    int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : MOST_CORES;
    cores = (int)fmin(cores, (double)sysconf(_SC_NPROCESSORS_ONLN));
    cores = (int)fmin(cores, ceil(machine_core_limit()));
    return (int)fmax(1, fmin(cores, job->team.machine_bytes / job->plans[most_memory(job)].bytes));
}

static bool read_cores(Job *job, const char *text, Error *error) {
    if (!text)
        text = DEFAULT_CORES;
    uint64_t cores = 0;
    const char *rest = read_whole_number(text, &cores);
    if (equal(text, "all"))
        cores = job->team.size > 1 ? 1 : (uint64_t)all_cores(job);
    else if (!rest || *rest || cores < 1 || cores > MOST_CORES)
        return fail_at(error, (Place){"--cores", 0}, "needs `all` or a number from 1 to %d, not '%s'", MOST_CORES,
                       text);
    if (cores > 1 && job->team.size > 1)
        return fail_at(error, (Place){"--cores", 0}, "is for a lone process; under mpirun or srun, ask for more ranks");
    job->threads = (int)cores;
    return true;
}

/* Each plan has been held against the whole machine. But all its ranks may be at the largest condition at once. */
static bool check_shared_memory(const Job *job, Error *error) {
    size_t largest = most_memory(job), chosen = 0;
    for (size_t i = 0; i < job->study->condition_count; i++)
        chosen += job->request.chosen[i];
    size_t sharing = smaller((size_t)job->team.machine_ranks * (size_t)job->threads,
                             chosen * request_experiments(&job->request).count);
    double bytes = job->plans[largest].bytes;
    if (bytes * (double)sharing <= job->team.machine_bytes)
        return true;
    const Condition *condition = &job->study->conditions[largest];
    return fail_at(error, condition->place,
                   "condition '%s' needs %s a rank, and %zu ranks share a machine of %s; it has memory for %.0f",
                   condition->name, size_text(bytes).text, sharing, size_text(job->team.machine_bytes).text,
                   floor(job->team.machine_bytes / bytes));
}

static void add_warnings(Job *job, Index *seen, const char *const *warnings, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!index_add_new(seen, warnings[i]))
            continue;
        job->warnings = reserve(job->warnings, &job->warning_capacity, seen->count, sizeof *warnings);
        job->warnings[job->request.warning_count++] = warnings[i];
    }
}

static void gather_warnings(Job *job) {
    Index seen = {0};
    add_warnings(job, &seen, job->study->warnings, job->study->warning_count);
    for (size_t i = 0; i < job->study->condition_count; i++)
        add_warnings(job, &seen, job->plans[i].warnings, job->plans[i].warning_count);
    job->request.warnings = job->warnings;
    index_free(&seen);
}

static bool load(Job *job, const Arguments *arguments, Error *error) {
    const char *path = arguments->operands.items[0], *output = argument(arguments, OUTPUT);
    job->quiet = argument(arguments, QUIET) != NULL;
    job->options = read_assignments(arguments, &job->arena);
    job->request.output = output ? output : default_output(path, &job->arena);
    job->request.overwrite = argument(arguments, OVERWRITE) != NULL;
    if (!read_shard(argument(arguments, SHARD), &job->request, error))
        return false;
    job->options.earlier_record = store_earlier_record(&job->request, &job->arena);
    job->request.study = job->study = study_load(path, &job->options, error);
    return job->study && choose_conditions(job, &arguments->values[ONLY], error) && plan_conditions(job, error) &&
           read_cores(job, argument(arguments, CORES), error) && check_shared_memory(job, error);
}

static int lead(Job *job, const char *about, int (*act)(Job *job)) {
    const Usage usage = {job->argv[0], "STUDY.yaml", 1, 1, about, LENGTH(options), options};
    Arguments arguments;
    Error error = {0};
    if (!arguments_parse(&usage, job->argc, job->argv, &job->arena, &arguments, &error))
        return error_print(&error);
    if (arguments.help)
        return usage_print(&usage);
    if (!load(job, &arguments, &error))
        return error_print(&error);
    gather_warnings(job);
    return act(job);
}

int job_main(int argc, char **argv, const char *about, int (*act)(Job *job)) {
    Job job = {.argc = argc, .argv = argv};
    Error error = {0};
    bool joined = team_join(&job.team, &error);
    /* A worker always returns 0: anything else would have the launcher kill a master that is still saving. */
    int status = 0;
    if (job.team.rank > 0)
        worker_serve(&job.team);
    else
        status = joined ? lead(&job, about, act) : error_print(&error);
    team_leave(&job.team);
    if (job.study)
        study_free(job.study);
    deallocate(job.warnings);
    arena_free(&job.arena);
    return status;
}

void job_print_warnings(const Job *job) {
    for (size_t i = 0; i < job->request.warning_count; i++)
        fprintf(stderr, "warning: %s\n", job->warnings[i]);
}
