#include "trial/states.h"

#include <string.h>

States states_make(const Process *process, const Condition *condition, Arena *arena) {
    return (States){.process = process,
                    .dimension = condition->target->dimension,
                    .values = ARENA_NEW(arena, double, (size_t)process->states.graph.count),
                    .sums = input_sums_make(condition, (size_t)state_count(&process->states))};
}

void states_free(States *states) {
    input_sums_clear(&states->sums);
}

static double *place_of(States *states, int state) {
    int inputs = states->process->states.input_count;
    return state < inputs ? &states->inputs[states->dimension + state]
                          : &states->parameters[states->process->parameter_count + state - inputs];
}

void states_start(States *states) {
    const StateSet *set = &states->process->states;
    input_sums_clear(&states->sums);
    graph_evaluate(&set->graph, states->inputs, states->parameters, states->values);
    for (int k = 0; k < state_count(set); k++)
        *place_of(states, k) = states->values[set->list[k].start];
}

const double *states_at(States *states, const double *x) {
    const StateSet *set = &states->process->states;
    memcpy(states->inputs, x, (size_t)states->dimension * sizeof *x);
    for (int k = 0; k < state_count(set); k++)
        if (set->list[k].per_input)
            *place_of(states, k) = input_sums_get(&states->sums, x, (size_t)k);
    return states->inputs;
}

void states_advance(States *states, const double *x, double y) {
    const StateSet *set = &states->process->states;
    states_at(states, x);
    states->inputs[states->dimension + set->input_count] = y;
    graph_evaluate(&set->graph, states->inputs, states->parameters, states->values);
    for (int k = 0; k < state_count(set); k++) {
        double next = states->values[set->list[k].next];
        if (set->list[k].per_input)
            input_sums_add(&states->sums, x, (size_t)k, next);
        else
            *place_of(states, k) = next;
    }
}

void states_replay(States *states, const TrialLog *log) {
    states_start(states);
    for (size_t trial = 0; trial < log->count; trial++)
        states_advance(states, trial_log_input(log, trial), log->responses[trial]);
}

Points states_extend(States *states, const Points *points, double **buffer, size_t *capacity) {
    int dimension = states->dimension + states->process->states.input_count;
    size_t width = (size_t)dimension;
    *buffer = reserve(*buffer, capacity, points->count * width, sizeof(double));
    for (size_t row = 0; row < points->count; row++)
        memcpy(*buffer + row * width, states_at(states, points_row(points, row)), width * sizeof(double));
    return (Points){points->count, dimension, *buffer};
}
