/* The search for one mode: a small importance sample climbs its hill, as in the cross-entropy method (de Boer and
 * others, 2005), and ends with the mode's place, covariance and mass. */
#pragma once

#include "posterior/sample/particles/hill_valley.h"
#include "posterior/sample/particles/importance.h"

typedef struct {
    MultivariateT shape;
    double *summit; /* the latents of its highest known point */
    double height;  /* the log posterior there */
    double log_mass;
} Mode;

Mode mode_make(const Likelihood *likelihood, Arena *arena);
void mode_copy(Mode *mode, const Mode *from);

typedef struct {
    ImportanceSampler sampler;
    Segments segments;
    Mode found;
    double effective; /* draws, in the rounds since the shape last grew */
} LocalSearch;

LocalSearch local_search_make(Likelihood *likelihood, Arena *arena);

/* From a known mode, or from one of some points with a step that is small beside `scales`. */
void local_search_resume(LocalSearch *search, const Mode *mode);
void local_search_start(LocalSearch *search, const Population *points, size_t point, const double *scales);
/* Returns whether another round is needed. The log mass is -INFINITY if no draw was possible. */
bool local_search_round(LocalSearch *search, const History *history, Stream *stream);

/* Takes a distribution to where the data lead from it under a much weaker prior. If prior and data conflict, a mode may
 * lie there, further out than any draw from the prior goes. */
void local_search_follow_data(LocalSearch *search, MultivariateT *shape, const History *history, Stream *stream);
