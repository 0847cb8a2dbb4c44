/* The posterior's modes, each as a normal distribution with its mass. As in Pompe, Holmes and Latuszynski (2020) they
 * are found by local searches, apart from the sample, which cannot see a mode that it has left or never reached. */
#pragma once

#include "posterior/sample/particles/local_search.h"
#include "posterior/sample/particles/t_mixture.h"

enum { MOST_MODES = MOST_PARTS - 1 };

typedef struct {
    size_t count; /* 0 while the posterior shows one mode, and nothing has been gaining on it */
    Mode list[MOST_MODES];
    Population points;           /* that the last search scattered, weighed by the data since */
    double gaps[MOST_CLUSTERED]; /* how far each lay below the highest at that search */
    size_t searched_at;          /* the number of observations then, or 0 before the first search */
} Modes;

/* Scratch space, which the posteriors of one model may share. */
typedef struct ModeFinder ModeFinder;

Modes modes_make(Likelihood *likelihood, Arena *arena);
void modes_clear(Modes *modes);
ModeFinder *mode_finder_new(Likelihood *likelihood, Arena *arena);

/* Weighs the points of the last search by an observation, raised to a power. */
void modes_reweight(Modes *modes, const double *x, double y, double power);
/* When the observations have doubled in number since the last search, or one of its points is catching up. */
bool modes_search_is_due(const Modes *modes, const History *history);
/* Brings the known modes up to date with the data, merges those that have run together, and looks for others. */
void modes_search(Modes *modes, ModeFinder *finder, const Population *particles, const Weights *weights,
                  const History *history, Stream *stream);

/* Each keeps the mixture's first part, and replaces the others by one for each mode. For jumps the shares follow the
 * masses, and negligible modes are left out. For draws they are nearly even, but less for modes that are far behind. */
void modes_mix_for_jumps(const Modes *modes, TMixture *mixture);
void modes_mix_for_draws(const Modes *modes, TMixture *mixture);
