#include "design/planned/problem.h"

#include <gsl/gsl_randist.h>
#include <stdlib.h>
#include <string.h>

#include "design/candidates/classes.h"
#include "study/axis.h"
#include "study/candidates.h"

enum { SCATTERED_OPTIONS = 512, MOST_GRID_OPTIONS = 1000 };

typedef struct {
    const double *x;
    int dimension;
} OptionRow;

static int by_value(const void *first, const void *second) {
    const OptionRow *a = first, *b = second;
    for (int i = 0; i < a->dimension; i++)
        if (a->x[i] != b->x[i])
            return a->x[i] < b->x[i] ? -1 : 1;
    return 0;
}

/* An input that nothing reads takes the same value in them all. */
static OptionRow option_at(const Setup *setup, const double *x, Arena *arena) {
    int dimension = setup->candidates.dimension;
    double *chosen = ARENA_NEW(arena, double, (size_t)dimension);
    for (int i = 0; i < dimension; i++)
        chosen[i] = setup->condition->roles[i] == INPUT_CHOSEN ? x[i] : setup->candidates.values[i];
    return (OptionRow){chosen, dimension};
}

Points problem_options(const Setup *setup, const double *parameters, Arena *arena) {
    const Condition *condition = setup->condition;
    Arena scratch = {0};
    Points listed = setup->candidates, grid = {0};
    if (candidates_are_searched(condition)) {
        listed.count = SCATTERED_OPTIONS;
        grid = candidates_grid(condition, MOST_GRID_OPTIONS, &scratch);
    }
    OptionRow *options = ARENA_NEW(&scratch, OptionRow, listed.count + grid.count);
    size_t count = 0, distinct = 0, dimension = (size_t)listed.dimension;
    for (size_t c = 0; c < listed.count; c++)
        options[count++] = option_at(setup, points_row(&listed, c), &scratch);
    /* A model need not be valid at the very ends of a continuous range. */
    Evaluator model = evaluator_make(condition->model->process, condition->target, false, &scratch);
    for (size_t g = 0; g < grid.count; g++) {
        Response response = evaluator_response(&model, points_row(&grid, g), parameters);
        if (!response.family->objection(response, false))
            options[count++] = option_at(setup, points_row(&grid, g), &scratch);
    }
    qsort(options, count, sizeof *options, by_value);
    double *values = ARENA_NEW(arena, double, count *dimension);
    for (size_t k = 0; k < count; k++)
        if (k == 0 || by_value(&options[k - 1], &options[k]) != 0)
            memcpy(values + dimension * distinct++, options[k].x, dimension * sizeof *values);
    arena_free(&scratch);
    return (Points){distinct, listed.dimension, values};
}

void problem_take_stock(Problem *problem, const bool *absent) {
    const Setup *setup = problem->setup;
    bool repeats = setup->condition->repeats, chosen[MAX_INPUTS];
    for (size_t o = 0; o < problem->options.count; o++)
        problem->stock[o] = repeats && !absent ? problem->trials : 0;
    if (repeats && !absent)
        return;
    Arena scratch = {0};
    bool *used = ARENA_NEW(&scratch, bool, setup->candidates.count);
    for (size_t trial = 0; !repeats && trial < problem->past; trial++)
        if (setup->log->candidates[trial] != NO_CANDIDATE)
            used[setup->log->candidates[trial]] = true;
    for (int i = 0; i < setup->candidates.dimension; i++)
        chosen[i] = setup->condition->roles[i] == INPUT_CHOSEN;
    Classes options = classes_make(problem->options, chosen, &scratch);
    for (size_t c = 0; c < setup->candidates.count; c++)
        if (!used[c] && !(absent && absent[c]))
            problem->stock[classes_first(&options, points_row(&setup->candidates, c))] += repeats ? problem->trials : 1;
    arena_free(&scratch);
}

Site problem_past_trial(const Problem *problem, size_t trial) {
    const TrialLog *log = problem->setup->log;
    size_t candidate = log->candidates[trial];
    return candidate == NO_CANDIDATE ? (Site){trial_log_input(log, trial), NO_CANDIDATE}
                                     : setup_site(problem->setup, candidate);
}

Stream problem_stream(const Problem *problem, const char *purpose) {
    Stream stream;
    stream_open(&stream, problem->key, "plan", purpose);
    stream_seek(&stream, problem->past);
    return stream;
}

/* They are shuffled, so that any first few are a sample too. */
Points draws_from_posterior(Posterior *posterior, size_t count, Stream *stream, Arena *arena) {
    ParameterSample sample = posterior->belief->parameter_sample(posterior, 0);
    size_t parameters = (size_t)sample.process->parameter_count, item = 0, last = sample.count - 1;
    double *values = ARENA_NEW(arena, double, count *parameters), passed = sample.weights[0];
    while (last > 0 && sample.weights[last] == 0)
        last--;
    for (size_t d = 0; d < count; d++) {
        double mass = ((double)d + stream_uniform(stream)) / (double)count;
        while (passed < mass && item < last)
            passed += sample.weights[++item];
        for (size_t p = 0; p < parameters; p++)
            values[d * parameters + p] = sample.values[p * sample.count + item];
    }
    gsl_rng generator = stream_generator(stream);
    gsl_ran_shuffle(&generator, values, count, parameters * sizeof *values);
    return (Points){count, (int)parameters, values};
}
