/* Hill-valley clustering (Maree, Alderliesten, Thierens and Bosman, 2018). Two points are on different hills if the
 * posterior has a valley on the segment between them. A log-concave posterior has no valleys. Each value of a
 * parameter that has only a few is a hill of its own. */
#pragma once

#include "posterior/sample/particles/population.h"

enum { MOST_CLUSTERED = 320, MOST_PROBES = 4 };

/* A batch of segments. Begin, lay each along every axis, probe them, and then ask about any of them. */
typedef struct {
    Population probes;
    size_t probes_each;
    bool *parted;   /* for each segment: do its ends differ in a discrete parameter? */
    double *sorted; /* scratch for find_hilltops */
} Segments;

/* With room for this many, and for find_hilltops. */
Segments segments_make(Likelihood *likelihood, size_t count, Arena *arena);
void segments_begin(Segments *segments, size_t count, size_t probes_each);
/* The first probes lie nearer to `from`, which should be the lower end. */
void segments_lay(Segments *segments, size_t segment, size_t axis, double from, double to);
void segments_probe(Segments *segments, const History *history);
/* Does the log posterior fall by over `depth`, and rise by as much again, between ends of these heights? */
bool segment_has_valley(const Segments *segments, size_t segment, double from, double to, double depth);

/* Lists the highest of at most MOST_CLUSTERED evaluated points, and then, from high to low, each that a valley parts
 * from the nearest higher one. `scales` has a unit of distance for each axis. Returns how many it listed. */
size_t find_hilltops(Segments *segments, const Population *points, const double *scales, const History *history,
                     double depth, size_t *tops);
