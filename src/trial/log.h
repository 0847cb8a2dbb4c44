/* The trials of one experiment, in order, as the experimenter knows them. */
#pragma once

#include "study/study.h"

#define NO_CANDIDATE SIZE_MAX

/* Starts zeroed but for `dimension`. */
typedef struct {
    int dimension;
    size_t count;
    double *inputs, *responses;
    size_t *candidates; /* NO_CANDIDATE for a trial at any other input */
    size_t input_capacity, response_capacity, candidate_capacity;
} TrialLog;

void trial_log_add(TrialLog *log, const double *x, size_t candidate, double y);
void trial_log_free(TrialLog *log);

static inline const double *trial_log_input(const TrialLog *log, size_t trial) {
    return log->inputs + trial * (size_t)log->dimension;
}

static inline Points trial_log_inputs(const TrialLog *log) {
    return (Points){log->count, log->dimension, log->inputs};
}
