#include "trial/log.h"

#include <string.h>

void trial_log_add(TrialLog *log, const double *x, size_t candidate, double y) {
    size_t dimension = (size_t)log->dimension, trial = log->count++;
    log->inputs = reserve(log->inputs, &log->input_capacity, log->count * dimension, sizeof *x);
    log->responses = reserve(log->responses, &log->response_capacity, log->count, sizeof y);
    log->candidates = reserve(log->candidates, &log->candidate_capacity, log->count, sizeof candidate);
    memcpy(log->inputs + trial * dimension, x, dimension * sizeof *x);
    log->responses[trial] = y;
    log->candidates[trial] = candidate;
}

void trial_log_free(TrialLog *log) {
    deallocate(log->inputs);
    deallocate(log->responses);
    deallocate(log->candidates);
}
