/* Simulated experiments: (condition, seed, index) → record. */
#pragma once

#include "experiment/record.h"
#include "kernels/kernels.h"

typedef struct Simulator Simulator;

/* Holds a condition's tables, which can take a second and 100 MB: keep one at a time, for as long as it is of use. */
Simulator *simulator_new(const Study *study, const Condition *condition, const Kernels *kernels);
void simulator_free(Simulator *simulator);

/* Called between steps, so that the caller can tend to other things. Returning false abandons the experiment. */
typedef bool Heartbeat(void *context);

/* Fills record_layout(study).total values. Returns STATUS_DONE; STATUS_PENDING if it was abandoned; or a cause of
 * failure, with the reason in `why` and the steps before it in the record. `heartbeat` may be NULL. */
Status simulator_run(Simulator *simulator, uint64_t experiment, double *record, Heartbeat *heartbeat, void *context,
                     Error *why);

/* Fills PROBE_COUNT × study->input_count values: the inputs at which predictive_mean and true_mean are given. */
void probe_inputs(const Study *study, const Condition *condition, double *inputs);
