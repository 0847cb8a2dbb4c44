/* A learner that is fed real observations, which have to be checked. The C API and `fit` are both built on it. */
#pragma once

#include "albatross/albatross.h"
#include "experiment/learner.h"

typedef struct {
    const Condition *condition;
    Learner *learner;
    StreamKey key;
    double log_loss; /* of all the observations */
    size_t count, capacity;
    double *history; /* for each observation, x and then y */
} Participant;

/* The named condition, or with no name the only one, once it is known to be fit to run. */
const Condition *condition_prepare(const Study *study, const char *name, const Kernels **kernels, Error *error);

/* Whether or not it succeeds, the participant may be closed. */
bool participant_open(Participant *participant, const Study *study, const char *condition, uint64_t experiment,
                      Error *error);
void participant_close(Participant *participant);

/* After a refusal the participant is as it was. */
bool participant_observe(Participant *participant, const double *x, double y, Error *error);

typedef struct {
    bool exists; /* false if repeats are off and every candidate is spent */
    double x[MAX_INPUTS];
    int64_t candidate; /* -1 for none */
    double information_gain;
} Proposal;

bool participant_next(Participant *participant, Proposal *proposal, Error *error);

/* Of one of the model's quantities. */
alb_summary participant_summary(Participant *participant, int quantity);
