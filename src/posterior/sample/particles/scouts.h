/* A few parameter vectors that stay away from the posterior and are scored on every observation. Particles cannot see
 * that a mode which they have left is catching up; a scout that keeps predicting better than they do is the sign. */
#pragma once

#include "posterior/sample/particles/population.h"

enum { SCOUTS = 256 };

typedef struct {
    Population population;
    bool moved;         /* since their log posteriors were found */
    size_t generations; /* of particles that they have been recruited from */
    int alarms;
    double suspect[MAX_PARAMETERS]; /* the latents of the best scout behind the last alarm */
    /* By how many nats each has beaten the particles over its best run of the latest observations: Page's CUSUM. */
    double leads[SCOUTS];
} Scouts;

/* Draws them afresh, before any observation. */
void scouts_reset(Scouts *scouts, const MultivariateT *wide, Stream *stream);
/* Forgets their leads, and lets the next generations replace those recruited so far. */
void scouts_stand_down(Scouts *scouts);
/* Keeps some of the scouts an even sample of all generations of particles. */
void scouts_recruit(Scouts *scouts, const Population *particles, Stream *stream);
/* Makes some of the scouts those of the items that explain the latest observation best. The weights are scratch. */
void scouts_follow(Scouts *scouts, const Population *items, const History *history, Weights *weights, double *scratch);
/* The latents of one of those, from a share of 0 to below 1 along their list. */
void scouts_follower(const Scouts *scouts, double along, double *latents);

/* Scores the history's latest observation, to which the particles gave this log evidence. Returns whether a scout now
 * casts doubt on the particles. A particle's log posterior is the population's plus its log weight. */
bool scouts_observe(Scouts *scouts, const History *history, double rate, double log_evidence,
                    const Population *particles, const Weights *weights);
