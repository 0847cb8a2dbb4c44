#include "study/axis.h"

#include <math.h>
#include <stdlib.h>

#include "formula/index.h"

static const double TAIL = 0.001;

static size_t part_count(const Distribution *distribution) {
    return distribution->kind == DISTRIBUTION_MIXTURE ? distribution->count : 1;
}

static const Distribution *part_at(const Distribution *distribution, size_t index) {
    return distribution->kind == DISTRIBUTION_MIXTURE ? &distribution->parts[index] : distribution;
}

bool has_continuous_part(const Distribution *distribution) {
    for (size_t i = 0; i < part_count(distribution); i++)
        if (part_at(distribution, i)->kind != DISTRIBUTION_DISCRETE)
            return true;
    return false;
}

static bool is_bounded(const Distribution *distribution) {
    double lower = 0, upper = 0;
    distribution_support(distribution, &lower, &upper);
    return isfinite(lower) && isfinite(upper);
}

double axis_at(const Distribution *distribution, double place) {
    if (distribution->kind == DISTRIBUTION_MIXTURE) {
        distribution = distribution_pick_part(distribution, &place);
        if (distribution->kind == DISTRIBUTION_DISCRETE)
            return distribution_transform(distribution, place);
    }
    return distribution_transform(distribution, is_bounded(distribution) ? place : TAIL + (1 - 2 * TAIL) * place);
}

/* By bisection, between the least and the greatest of the parts' own quantiles. */
static double mixture_quantile(const Distribution *mixture, double probability) {
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < mixture->count; i++) {
        double quantile = distribution_transform(&mixture->parts[i], probability);
        low = fmin(low, quantile);
        high = fmax(high, quantile);
    }
    if (probability == 0)
        return low;
    for (int step = 0; step < 100 && probability < 1; step++) {
        double middle = low / 2 + high / 2, below = 0;
        if (!(low < middle && middle < high))
            break;
        for (size_t i = 0; i < mixture->count; i++)
            below += mixture->weights[i] * distribution_below(&mixture->parts[i], middle);
        *(below < probability ? &low : &high) = middle;
    }
    return high;
}

static Distribution continuous_part(const Distribution *distribution, Arena *arena) {
    if (distribution->kind != DISTRIBUTION_MIXTURE)
        return *distribution;
    Distribution *parts = ARENA_NEW(arena, Distribution, distribution->count);
    double *weights = ARENA_NEW(arena, double, distribution->count), total = 0;
    size_t count = 0;
    for (size_t i = 0; i < distribution->count; i++) {
        if (distribution->parts[i].kind != DISTRIBUTION_DISCRETE) {
            parts[count] = distribution->parts[i];
            total += weights[count++] = distribution->weights[i];
        }
    }
    for (size_t i = 0; i < count; i++)
        weights[i] /= total;
    return count == 1
               ? parts[0]
               : (Distribution){.kind = DISTRIBUTION_MIXTURE, .count = count, .parts = parts, .weights = weights};
}

static void fill_quantiles(const Distribution *continuous, size_t count, double *values) {
    double tail = is_bounded(continuous) ? 0 : TAIL;
    for (size_t i = 0; i < count; i++) {
        double probability = evenly_spaced(tail, 1 - tail, i, count);
        if (continuous->kind == DISTRIBUTION_UNIFORM)
            values[i] = evenly_spaced(continuous->arguments[0], continuous->arguments[1], i, count);
        else if (continuous->kind == DISTRIBUTION_MIXTURE)
            values[i] = mixture_quantile(continuous, probability);
        else
            values[i] = distribution_transform(continuous, probability);
    }
}

static size_t mass_count(const Distribution *distribution) {
    size_t count = 0;
    for (size_t i = 0; i < part_count(distribution); i++)
        count += part_at(distribution, i)->kind == DISTRIBUTION_DISCRETE ? part_at(distribution, i)->count : 0;
    return count;
}

/* Each once, in written order. Returns how many. */
static size_t fill_masses(const Distribution *distribution, double *values) {
    Index seen = {0};
    for (size_t i = 0; i < part_count(distribution); i++) {
        const Distribution *part = part_at(distribution, i);
        for (size_t k = 0; part->kind == DISTRIBUTION_DISCRETE && k < part->count; k++) {
            double value = part->values[k] + 0.0; /* which makes −0 into 0 */
            values[index_add(&seen, &value, sizeof value)] = value;
        }
    }
    size_t count = seen.count;
    index_free(&seen);
    return count;
}

static int rising(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* A quantile that misses a point mass by rounding alone is that mass. */
static bool coincide(const double *quantiles, size_t count, size_t i, double mass) {
    double spacing = i + 1 < count ? quantiles[i + 1] - quantiles[i] : quantiles[i] - quantiles[i - 1];
    return fabs(quantiles[i] - mass) <= 1e-9 * spacing;
}

static AxisValues merge(const double *quantiles, size_t count, double *masses, size_t masses_count, Arena *arena) {
    qsort(masses, masses_count, sizeof *masses, rising);
    double *values = ARENA_NEW(arena, double, count + masses_count);
    size_t used = 0;
    for (size_t i = 0, k = 0; i < count || k < masses_count;) {
        if (i < count && k < masses_count && coincide(quantiles, count, i, masses[k]))
            i++;
        else if (k == masses_count || (i < count && quantiles[i] < masses[k]))
            values[used++] = quantiles[i++];
        else
            values[used++] = masses[k++];
    }
    return (AxisValues){used, values};
}

AxisValues axis_values(const Distribution *distribution, size_t count, Arena *arena) {
    if (distribution->distinct)
        return (AxisValues){distribution->count, distribution->values};
    double *masses = ARENA_NEW(arena, double, mass_count(distribution));
    size_t masses_count = fill_masses(distribution, masses);
    if (!has_continuous_part(distribution))
        return (AxisValues){masses_count, masses};
    Distribution continuous = continuous_part(distribution, arena);
    double *quantiles = ARENA_NEW(arena, double, count);
    fill_quantiles(&continuous, count, quantiles);
    return masses_count > 0 ? merge(quantiles, count, masses, masses_count, arena) : (AxisValues){count, quantiles};
}

size_t axis_count(const Distribution *distribution, size_t count) {
    if (mass_count(distribution) == 0)
        return count;
    Arena arena = {0};
    count = axis_values(distribution, count, &arena).count;
    arena_free(&arena);
    return count;
}
