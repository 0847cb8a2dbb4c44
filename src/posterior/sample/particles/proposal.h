/* A distribution that resembles the particles, and can be drawn from and evaluated. It is one Student t; a Gaussian
 * would leave the tails too thin, and a surprising observation needs just those. Where the particles lie in several
 * modes or along a curve, it can be refined into a mixture, with a t for each cluster. */
#pragma once

#include "posterior/sample/particles/population.h"

enum { MOST_CLUSTERS = 8, MOST_PARTS = MOST_CLUSTERS + 2 };

typedef struct {
    size_t count;                    /* of parts */
    MultivariateT parts[MOST_PARTS]; /* the first covers all the particles */
    double shares[MOST_PARTS];

    size_t point_count; /* of the particles that clusters are made of */
    double *points, *scratch;
    uint32_t *chosen;
} Proposal;

Proposal proposal_make(const Likelihood *likelihood, size_t particles, Arena *arena);

void proposal_fit(Proposal *proposal, const Population *population, const Weights *weights);
/* After a fit. `weights` is NULL if they are equal. */
void proposal_refine(Proposal *proposal, const Population *population, const Weights *weights);
/* Gives one more part this share. The part takes the degrees of freedom of the others. */
void proposal_add(Proposal *proposal, const MultivariateT *part, double share);

/* As for a MultivariateT. */
void proposal_draw(const Proposal *proposal, Stream *stream, size_t count, double *points, double *log_densities);
void proposal_log_densities(const Proposal *proposal, size_t count, const double *points, size_t stride, double *out);
