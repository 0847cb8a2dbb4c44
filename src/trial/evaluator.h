/* A truth or formula model at one input and one parameter vector. */
#pragma once

#include "family/family.h"
#include "study/study.h"

/* Why an experiment did not finish. These are the `status` values of the results file: never renumber them. */
typedef enum {
    STATUS_PENDING,
    STATUS_DONE,
    STATUS_IMPOSSIBLE_OBSERVATION,
    STATUS_INVALID_MODEL,
    STATUS_INVALID_TRUTH,
    STATUS_NUMERICAL_FAILURE,
    STATUS_COUNT,
} Status;

extern const char *const status_names[STATUS_COUNT];

/* The first thing that went wrong in an experiment. While nothing has, `status` is STATUS_PENDING. */
typedef struct {
    Status status;
    Error error;
} Failure;

static inline bool failed(const Failure *failure) {
    return failure->status > STATUS_DONE;
}

/* Keeps the first failure and ignores later ones. Returns false. */
bool failure_raise(Failure *failure, Status status, Place place, const char *format, ...) PRINTF_LIKE(4);

typedef struct {
    const Process *process;
    const InputSpace *inputs;
    bool is_truth;
    double *values; /* by node */
    double arguments[MAX_ARGUMENTS];
    const int *needed; /* the nodes that the response needs, in order; NULL for all */
    int needed_count;
} Evaluator;

Evaluator evaluator_make(const Process *process, const InputSpace *inputs, bool is_truth, Arena *arena);

/* The response, valid or not. It lasts until the evaluator is next used. */
Response evaluator_response(Evaluator *evaluator, const double *x, const double *parameters);

/* The same, but if it is invalid, raises a failure that names the definition and the values, and returns false. */
bool evaluator_checked_response(Evaluator *evaluator, const double *x, const double *parameters, Response *response,
                                Failure *failure);

/* What the inputs alone say of the response: an argument that depends on a parameter or a state is NaN. */
Response evaluator_response_of_inputs(Evaluator *evaluator, const double *x);

/* The parameters and the named formulas of parameters. `nodes` has room for the process's graph. */
void quantities_evaluate(const Process *process, const double *parameters, double *nodes, double *quantities);
