/* Adaptive importance sampling. A small sample from a Student t is moved, draw after draw, until it covers the nearest
 * mode of the posterior, or of the posterior times some factor. Its weights then give the mass of that mode. */
#pragma once

#include "posterior/sample/particles/population.h"

enum {
    ENOUGH_EFFECTIVE = 24, /* draws, for an error of 0.2 nats */
    MOST_ROUNDS = 30,      /* of adapting and drawing, for one mode */
};

typedef struct {
    MultivariateT proposal;
    Population draws;
    double *log_ratios; /* of posterior to proposal */
    double *logs;       /* of the importance weights */
    double *weights, *scratch;
} Climber;

typedef struct {
    double log_mass, effective;
} Ascent;

Climber climber_make(Likelihood *likelihood, Arena *arena);
void climber_draw(Climber *climber, const History *history, Stream *stream);
/* Sets the logs, and weights that sum to 1. `log_factors` has a value for each draw, or is NULL. */
Ascent climber_weigh(Climber *climber, const double *log_factors);
/* Moves the proposal towards the items with the greatest logs. They are the draws, or as many others. */
void climber_adapt(Climber *climber, const Population *items);
