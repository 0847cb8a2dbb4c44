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

/* Reads the given inputs of x, which hold until the next observation. False if the candidates are the rows of a table
 * that match them, and there is none. */
bool learner_given(Learner *learner, const double *x);

/* The candidate that x is, or is a rounding of; NO_CANDIDATE if there is none. It reads x's given inputs. Of equal rows
 * that may not be repeated, it is the one that the design would propose. */
size_t learner_candidate(Learner *learner, const double *x);

/* The next input, which lasts until the learner is next used. Asking twice gives the same answer. Its hidden inputs are
 * NaN. Its x is NULL after a failure, once the protocol has stopped, or while given inputs are lacking. */
Site learner_next(Learner *learner);

/* The mutual information between the parameters and the responses at x. */
double learner_information(Learner *learner, const double *x);

/* Returns the log loss of y. Named responses stand in the site's row instead, with NaN for one that is missing, and y
 * is then 0. The inputs that only the truth sees are not read. Give NO_CANDIDATE to have x looked up among the
 * candidates. Check the setup's failure afterwards; once there is one, only a reset makes the learner usable again. */
double learner_observe(Learner *learner, Site site, double y);

/* For an experiment that ends within a cohort: tests `abandon` and `stop` once more. */
void learner_finish(Learner *learner);

/* Has the protocol ended, or is no candidate left to pick? It stays ended whatever is observed later. */
bool learner_stopped(Learner *learner);
/* The design's answer, or NaN if it has none. */
double learner_estimate(Learner *learner);
/* Fills 1 or 0 for each of the study's decisions. Check the setup's failure afterwards. */
void learner_decide(Learner *learner, double *decisions);
/* Why it has ended. `out_of_steps` says that the steps are used up. */
StopReason learner_stop_reason(const Learner *learner, bool out_of_steps);

/* For a design that has a `first_plan`, and no holdout. */
Points learner_first_plan(const Learner *learner, Arena *arena);
const Setup *learner_setup(const Learner *learner);
Belief *learner_belief(Learner *learner);
const TrialLog *learner_log(const Learner *learner);
/* This experiment's, with every input. It lasts until the next reset. */
const InputSpace *learner_target(const Learner *learner);
