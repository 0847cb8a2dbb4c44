#include "cli/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/signals.h"
#include "dispatch/worker.h"
#include "study/load.h"

enum { OUTPUT, EXPERIMENTS, SEED, SET, ONLY, SHARD, OVERWRITE, QUIET };

static const Option options[] = {
    [OUTPUT] = {"--output", "-o", "OUT.h5", "the results file; by default named after the study, in this folder",
                false},
    [EXPERIMENTS] = {"--experiments", NULL, "N", "how many experiments for each condition", false},
    [SEED] = {"--seed", NULL, "N", "the seed of all random numbers", false},
    [SET] = {"--set", NULL, "KEY=VALUE", "replace a key of the study everywhere; the value is YAML", true},
    [ONLY] = {"--only", NULL, "CONDITION", "just this condition", true},
    [SHARD] = {"--shard", NULL, "I/N", "just the experiments whose index is I modulo N, with I from 0", false},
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
    return (StudyOptions){.assignment_count = count, .assignments = assignments};
}

static const char *default_output(const char *study, Arena *arena) {
    const char *slash = strrchr(study, '/'), *base = slash ? slash + 1 : study, *dot = strrchr(base, '.');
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

static bool load(Job *job, const Arguments *arguments, Error *error) {
    const char *path = arguments->operands.items[0], *output = argument(arguments, OUTPUT);
    job->quiet = argument(arguments, QUIET) != NULL;
    job->options = read_assignments(arguments, &job->arena);
    job->request.output = output ? output : default_output(path, &job->arena);
    job->request.overwrite = argument(arguments, OVERWRITE) != NULL;
    if (!read_shard(argument(arguments, SHARD), &job->request, error))
        return false;
    job->request.study = job->study = study_load(path, &job->options, error);
    return job->study && choose_conditions(job, &arguments->values[ONLY], error) && plan_conditions(job, error);
}

static int lead(Job *job, const char *about, int (*act)(Job *job)) {
    const Usage usage = {job->argv[0], "STUDY.yaml", 1, 1, about, LENGTH(options), options};
    Arguments arguments;
    Error error = {0};
    if (!arguments_parse(&usage, job->argc, job->argv, &job->arena, &arguments, &error))
        return error_print(&error);
    if (arguments.help)
        return usage_print(&usage);
    return load(job, &arguments, &error) ? act(job) : error_print(&error);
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
    arena_free(&job.arena);
    return status;
}

void job_print_warnings(const Job *job) {
    Names seen = {0};
    for (size_t i = 0; i < job->study->condition_count; i++) {
        for (size_t j = 0; j < job->plans[i].warning_count; j++) {
            const char *warning = job->plans[i].warnings[j];
            if (names_find(&seen, warning, 0) != SIZE_MAX)
                continue;
            seen.items = reserve(seen.items, &seen.capacity, seen.count + 1, sizeof *seen.items);
            seen.items[seen.count++] = warning;
            fprintf(stderr, "warning: %s\n", warning);
        }
    }
    free(seen.items);
}
