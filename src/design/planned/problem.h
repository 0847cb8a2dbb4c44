/* What a plan is made from, and what it is. */
#pragma once

#include "design/design.h"

/* In nats. Smaller gains are not worth a change of plan. */
#define LEAST_GAIN 1e-9

typedef struct {
    const Setup *setup;
    Points options; /* the inputs that a plan may hold: distinct, and in the order in which ties are broken */
    size_t *stock;  /* for each option, how many more cohorts it may serve */
    size_t past;    /* the trials of the log that have been made when the plan begins */
    size_t trials;  /* those that are to be planned */
    Points draws;   /* equally weighted parameter vectors, from the posterior after those past trials */
    Points prior_draws;
    double rate; /* of learning, in that posterior */
    StreamKey key;
} Problem;

typedef struct {
    size_t option, trials;
    size_t number; /* stays with it when it moves in the plan */
} Cohort;

typedef struct {
    size_t length;
    Cohort *cohorts;
} CohortSchedule;

/* A measure of the information in a whole schedule. */
typedef struct Criterion {
    /* Fills, for each open option, the measure if the cohort at `place` were given that option, less a constant. The
     * cohort's own option is always open. */
    void (*values)(struct Criterion *criterion, const CohortSchedule *schedule, size_t place, const bool *open,
                   double *values);
} Criterion;

/* The candidates, as far as the design can choose between them. Where they are Sobol points, which reach no edge or
 * corner, the options are the first of those and a grid. */
Points problem_options(const Setup *setup, const double *parameters, Arena *arena);

/* Fills the stock. `absent` is NULL, or for each candidate whether it is withheld. */
void problem_take_stock(Problem *problem, const bool *absent);

/* The input of a trial of the log, without any rounding. */
Site problem_past_trial(const Problem *problem, size_t trial);

/* A stream that depends on the problem's key and past alone. */
Stream problem_stream(const Problem *problem, const char *purpose);

/* By stratified resampling. */
Points draws_from_posterior(Posterior *posterior, size_t count, Stream *stream, Arena *arena);
