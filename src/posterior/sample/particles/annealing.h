/* New particles from all the data at once, so in no order. They start from a distribution far wider than the prior, and
 * prior and likelihood come in together, by stages. Each stage is then a flattened copy of the posterior, with its
 * modes in the right places: it takes few stages to reach one that lies a million SDs from the prior. */
#pragma once

#include "posterior/sample/particles/moves.h"
#include "posterior/sample/particles/scouts.h"

typedef struct {
    Population population;
    Weights weights;
    Proposal wide, near; /* the two starts */
    double *gains;
    double stale; /* the share of the particles that the last moves failed to renew */
} Annealing;

Annealing annealing_make(Likelihood *likelihood, size_t count, Arena *arena);

/* Leaves equally weighted particles, and returns the log evidence; or -INFINITY, if it finds nothing possible. The
 * scouts are recruited from every stage. `suspect` is NULL, or latents near which a mode may lie. */
double annealing_from_afar(Annealing *annealing, const History *history, const double *suspect, Mover *mover,
                           Scouts *scouts, Stream *stream);
/* The same from the modes that are known: those of some particles, and one more. */
double annealing_from_modes(Annealing *annealing, const History *history, const Population *particles,
                            const Weights *weights, const MultivariateT *mode, Mover *mover, Stream *stream);
