/* Carries the states of a truth or model from trial to trial, for one parameter vector. */
#pragma once

#include "trial/input_sums.h"
#include "trial/log.h"

typedef struct {
    const Process *process;
    int dimension; /* of the real inputs */
    /* As the process's graph reads them: the real ones, then the states. */
    double inputs[MAX_INPUTS + 1], parameters[MAX_PARAMETERS];
    double *values;
    InputSums sums;
} States;

States states_make(const Process *process, const Condition *condition, Arena *arena);
void states_free(States *states);

/* To the first trial, once the real parameters are in place. The states that are inputs do not read them. */
void states_start(States *states);
/* Makes x the present input. Returns `inputs`. */
const double *states_at(States *states, const double *x);
/* Past a trial. */
void states_advance(States *states, const double *x, double y);
/* From the first trial, past all of a log. */
void states_replay(States *states, const TrialLog *log);

/* The points with the states that are inputs after each, in a buffer that grows and that the caller frees. */
Points states_extend(States *states, const Points *points, double **buffer, size_t *capacity);
