/* States that depend on the parameters, for many parameter vectors at once. Each vector has states of its own, which
 * only a replay of the trials in their order can give. */
#pragma once

#include "posterior/posterior.h"

typedef struct Replay Replay;

/* NULL if the process has no such state. The trials are those of the setup's log. */
Replay *replay_new(const Setup *setup, const Process *process);
void replay_free(Replay *replay);

/* Parameter p of item i is values[p × count + i], and the states follow the parameters. Takes the states from where
 * they stand after `from` trials to where they stand after `to`. With a `from` of 0 they start afresh. */
void replay_advance(Replay *replay, double *values, size_t count, size_t from, size_t to);

/* sums += each item's log likelihood of the first `settled` trials times `weight`, and of the next one times
 * `pending_weight`, unless that is 0. It reads the parameters alone. */
void replay_add_log_likelihood(Replay *replay, const double *values, size_t count, size_t settled, double weight,
                               double pending_weight, double *sums);
