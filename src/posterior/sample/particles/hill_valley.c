#include "posterior/sample/particles/hill_valley.h"

#include <gsl/gsl_sort.h>
#include <math.h>
#include <string.h>

#include "posterior/sample/particles/latent.h"

enum { FEW_VALUES = 10, PROBES_BETWEEN_NEIGHBOURS = 2 };
#define ROUNDING 1e-6

/* Where a segment is probed, as shares of its length. */
static const double PROBES[MOST_PROBES] = {0.125, 0.5, 0.75, 0.875};

Segments segments_make(Likelihood *likelihood, size_t count, Arena *arena) {
    count = larger(count, MOST_CLUSTERED);
    return (Segments){population_make(likelihood, count * MOST_PROBES, arena), 0, ARENA_NEW(arena, bool, count),
                      ARENA_NEW(arena, double, MOST_CLUSTERED *(size_t)likelihood->process->parameter_count)};
}

void segments_begin(Segments *segments, size_t count, size_t probes_each) {
    segments->probes_each = probes_each;
    population_resize(&segments->probes, count * probes_each);
    memset(segments->parted, 0, count * sizeof(bool));
}

void segments_lay(Segments *segments, size_t segment, size_t axis, double from, double to) {
    double *probes = segments->probes.latents + axis * segments->probes.count + segment * segments->probes_each;
    for (size_t k = 0; k < segments->probes_each; k++)
        probes[k] = from + PROBES[k] * (to - from);
    const Distribution *prior = &segments->probes.likelihood->process->parameters[axis].prior;
    if (prior->kind == DISTRIBUTION_DISCRETE && prior->count <= FEW_VALUES) {
        double ends[] = {from, to};
        latent_to_values(prior, segments->probes.likelihood->setup->kernels, LENGTH(ends), ends, ends);
        segments->parted[segment] |= ends[0] != ends[1];
    }
}

void segments_probe(Segments *segments, const History *history) {
    population_evaluate(&segments->probes, history);
}

static double higher(double a, double b) {
    return a > b ? a : b;
}

bool segment_has_valley(const Segments *segments, size_t segment, double from, double to, double depth) {
    const double *probes = segments->probes.log_posteriors + segment * segments->probes_each;
    double before[MOST_PROBES], after = to; /* the greatest heights on either side of a probe */
    for (size_t k = 0; k < segments->probes_each; k++)
        before[k] = k == 0 ? from : higher(before[k - 1], probes[k - 1]);
    for (size_t k = segments->probes_each; k-- > 0;) {
        double rim = before[k] < after ? before[k] : after;
        if (probes[k] < rim - depth - ROUNDING * fabs(rim))
            return true;
        after = higher(after, probes[k]);
    }
    return segments->parted[segment] && isfinite(from) && isfinite(to);
}

/* Of the sorted points, the nearest to this one among those before it. */
static size_t nearest_higher(const Segments *segments, size_t rank) {
    const Kernels *kernels = segments->probes.likelihood->setup->kernels;
    double distances[MOST_CLUSTERED];
    memset(distances, 0, rank * sizeof *distances);
    for (size_t p = 0; p < segments->probes.dimension; p++) {
        const double *axis = segments->sorted + p * MOST_CLUSTERED;
        kernels->add_parabola(rank, axis, axis[rank], 1, 0, distances);
    }
    double least = kernels->range(rank, distances).least;
    size_t nearest = rank - 1;
    while (distances[nearest] > least)
        nearest--;
    return nearest;
}

size_t find_hilltops(Segments *segments, const Population *points, const double *scales, const History *history,
                     double depth, size_t *tops) {
    size_t count = points->count, rising[MOST_CLUSTERED], found = 1;
    gsl_sort_index(rising, points->log_posteriors, 1, count);
    for (size_t rank = 0; rank < count; rank++) {
        tops[rank] = rising[count - 1 - rank];
        for (size_t p = 0; p < points->dimension; p++)
            segments->sorted[p * MOST_CLUSTERED + rank] = points->latents[p * count + tops[rank]] / scales[p];
    }
    segments_begin(segments, count, PROBES_BETWEEN_NEIGHBOURS);
    double heights[MOST_CLUSTERED];
    for (size_t rank = 0; rank < count; rank++) {
        size_t nearest = tops[rank > 0 ? nearest_higher(segments, rank) : 0];
        heights[rank] = points->log_posteriors[nearest];
        for (size_t p = 0; p < points->dimension; p++)
            segments_lay(segments, rank, p, points->latents[p * count + tops[rank]],
                         points->latents[p * count + nearest]);
    }
    segments_probe(segments, history);
    for (size_t rank = 1; rank < count; rank++)
        if (segment_has_valley(segments, rank, points->log_posteriors[tops[rank]], heights[rank], depth))
            tops[found++] = tops[rank];
    return found;
}
