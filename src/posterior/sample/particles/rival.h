/* The best mode found apart from the particles' own. Annealing misses one that is narrow and far out, since such a mode
 * wins only at the very last stage. So it is found by climbing, and its mass is followed from one observation to the
 * next. */
#pragma once

#include "posterior/sample/particles/climber.h"

typedef struct {
    Climber climber, spare;
    bool known;
    double log_share; /* its mass over the particles' evidence, when it was last climbed */
} Rival;

/* What a rival is compared with. */
typedef struct {
    const Population *particles;
    const Weights *weights;
    const History *history;
    double log_evidence;
} Incumbent;

Rival rival_make(Likelihood *likelihood, Arena *arena);

/* Climbs from these latents. The mode found becomes the rival, unless it is the particles' own or the rival is greater.
 */
void rival_seek(Rival *rival, const double *latents, const Incumbent *incumbent, Stream *stream);
/* The same from where the data would lead under a much weaker prior. Returns whether that is away from the particles,
 * which means that prior and data conflict. */
bool rival_follow_data(Rival *rival, const Incumbent *incumbent, Stream *stream);
/* Scores the history's latest observation. Returns whether the rival has gained enough to be looked at again. */
bool rival_observe(Rival *rival, double rate, const Incumbent *incumbent, Stream *stream);
/* Has it a share of the posterior that particles could hold? It is forgotten once it is their own mode. */
bool rival_matters(Rival *rival, const Incumbent *incumbent);
