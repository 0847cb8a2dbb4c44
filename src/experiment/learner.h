/* The experimenter's half of an experiment: ask for an input, observe a response. Simulations, `fit` and the C API all
 * go through it, so the design that was simulated is the one that runs in the lab. */
#pragma once

#include "posterior/belief.h"

typedef struct Learner Learner;

/* The condition must outlive the learner. Reset it before use. */
Learner *learner_new(const Condition *condition, const Kernels *kernels);
void learner_free(Learner *learner);

/* Forgets all observations, and any failure. */
void learner_reset(Learner *learner, StreamKey key);

/* The next input, which lasts until the learner is next used. Asking twice gives the same answer.
 * Its x is NULL after a failure, or if repeats are off and every candidate is spent. */
Site learner_next(Learner *learner);

/* Returns the log loss of y. Give NO_CANDIDATE to have x looked up among the candidates. Check the setup's failure
 * afterwards; once there is one, only a reset makes the learner usable again. */
double learner_observe(Learner *learner, Site site, double y);

const Setup *learner_setup(const Learner *learner);
Belief *learner_belief(Learner *learner);
