/* The predictive of an outcome so unlikely that it rests on parameter values which no particle holds. It is the mass of
 * posterior × that outcome's likelihood, found by adaptive importance sampling, as the chance of a rare event is
 * (de Boer and others, 2005). */
#pragma once

#include "posterior/sample/particles/smc.h"

/* An outcome that this many particles explain needs no more. */
#define ENOUGH_SUPPORT 10.0

/* Scratch space, which the posteriors of one model may share. */
typedef struct RareEvents RareEvents;

RareEvents *rare_events_new(Likelihood *likelihood, size_t particles, Arena *arena);

/* Improves on the particles' own log predictive of y. Each number of observations has its own section of the stream. */
double rare_event_log_predictive(RareEvents *events, const Smc *smc, Stream stream, const double *x, double y,
                                 double by_particles);
/* The same, in place, for those outcomes of the test set that could change the risk. */
void rare_events_refine(RareEvents *events, const Smc *smc, Stream stream, const TestSet *test_set,
                        double *log_predictives);
