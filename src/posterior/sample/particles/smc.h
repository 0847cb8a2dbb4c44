/* A sequential Monte Carlo sampler (see Dau and Chopin, 2022) that keeps a list of the
 * posterior's modes and jumps between them (Pompe, Holmes and Latuszynski, 2020). docs/methods/particles.md draws it.
 */
#pragma once

#include "posterior/sample/particles/modes.h"
#include "posterior/sample/sample.h"

/* Scratch space, which the posteriors of one model may share. */
typedef struct SmcTools SmcTools;

typedef struct {
    WeightedSample sample;
    Population population; /* a particle's log posterior is the population's plus its log weight */
    History history;
    Modes modes;
    double log_evidence; /* of the history */
    Stream stream;
    SmcTools *tools;
} Smc;

SmcTools *smc_tools_new(Likelihood *likelihood, size_t count, Arena *arena);

/* Draws the particles from the prior. */
void smc_reset(Smc *smc, StreamKey key);
/* Makes y at x the history's pending observation, and puts each particle's log density of it into the workspace's
 * densities. Returns their range. */
Range smc_propose(Smc *smc, const double *x, double y);
/* Brings in the pending observation, and returns its log evidence: -INFINITY if it is impossible. `range` is that of
 * its log densities. */
double smc_update(Smc *smc, Range range);
