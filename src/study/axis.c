#include "study/axis.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

#include "base/index.h"
#include "stats/weighted.h"

static const double TAIL = 0.001;

bool has_continuous_part(const Distribution *distribution) {
    for (size_t i = 0; i < distribution_part_count(distribution); i++)
        if (distribution_part(distribution, i)->kind != DISTRIBUTION_DISCRETE)
            return true;
    return false;
}

static bool has_finite_ends(const Distribution *distribution) {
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
    return distribution_transform(distribution, has_finite_ends(distribution) ? place : TAIL + (1 - 2 * TAIL) * place);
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
        double middle = low / 2 + high / 2;
        if (!(low < middle && middle < high))
            break;
        if (distribution_below(mixture, middle) < probability)
            low = middle;
        else
            high = middle;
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

/* `count` evenly spaced quantiles, from the probability `tail` to 1 − `tail`. */
typedef struct {
    Distribution continuous;
    size_t count;
    double tail;
} Quantiles;

static Quantiles quantiles_of(const Distribution *distribution, size_t count, Arena *arena) {
    Distribution continuous = continuous_part(distribution, arena);
    return (Quantiles){continuous, count, has_finite_ends(&continuous) ? 0 : TAIL};
}

static double quantile_at(const Quantiles *quantiles, size_t index) {
    const Distribution *continuous = &quantiles->continuous;
    if (continuous->kind == DISTRIBUTION_UNIFORM)
        return evenly_spaced(continuous->arguments[0], continuous->arguments[1], index, quantiles->count);
    double probability = evenly_spaced(quantiles->tail, 1 - quantiles->tail, index, quantiles->count);
    return continuous->kind == DISTRIBUTION_MIXTURE ? mixture_quantile(continuous, probability)
                                                    : distribution_transform(continuous, probability);
}

/* Notes the quantiles that miss a point mass by rounding alone, and so give way to it. */
static void find_covered(const Quantiles *quantiles, AxisValues masses, Index *covered) {
    double last = (double)(quantiles->count - 1);
    for (size_t k = 0; k < masses.count; k++) {
        double below = distribution_below(&quantiles->continuous, masses.values[k]);
        double place = (below - quantiles->tail) / (1 - 2 * quantiles->tail) * last;
        if (!(place > -0.5 && place < last + 0.5 && fabs(place - round(place)) < 1e-6))
            continue;
        size_t index = (size_t)(place + 0.5);
        double value = quantile_at(quantiles, index), neighbour = quantile_at(quantiles, index > 0 ? index - 1 : 1);
        if (fabs(value - masses.values[k]) <= 1e-9 * fabs(value - neighbour))
            index_add(covered, &index, sizeof index);
    }
}

size_t written_mass_count(const Distribution *distribution) {
    size_t count = 0;
    for (size_t i = 0; i < distribution_part_count(distribution); i++)
        count += distribution_part(distribution, i)->kind == DISTRIBUTION_DISCRETE
                     ? distribution_part(distribution, i)->count
                     : 0;
    return count;
}

/* Each once, in written order. */
static AxisValues point_masses(const Distribution *distribution, Arena *arena) {
    if (distribution->distinct)
        return (AxisValues){distribution->count, distribution->values};
    double *values = ARENA_NEW(arena, double, written_mass_count(distribution));
    Index seen = {0};
    for (size_t i = 0; i < distribution_part_count(distribution); i++) {
        const Distribution *part = distribution_part(distribution, i);
        for (size_t k = 0; part->kind == DISTRIBUTION_DISCRETE && k < part->count; k++) {
            double value = part->values[k] + 0.0; /* which makes −0 into 0 */
            values[index_add(&seen, &value, sizeof value)] = value;
        }
    }
    AxisValues masses = {seen.count, values};
    index_free(&seen);
    return masses;
}

AxisValues axis_values(const Distribution *distribution, size_t count, Arena *arena) {
    AxisValues masses = point_masses(distribution, arena);
    if (!has_continuous_part(distribution))
        return masses;
    Quantiles quantiles = quantiles_of(distribution, count, arena);
    Index covered = {0};
    find_covered(&quantiles, masses, &covered);
    double *values =
        memcpy(ARENA_NEW(arena, double, masses.count + count), masses.values, masses.count * sizeof *values);
    size_t used = masses.count;
    for (size_t i = 0; i < count; i++)
        if (index_find(&covered, &i, sizeof i) == NOT_FOUND)
            values[used++] = quantile_at(&quantiles, i);
    index_free(&covered);
    if (masses.count > 0)
        gsl_sort(values, 1, used);
    return (AxisValues){used, values};
}

size_t axis_count(const Distribution *distribution, size_t count) {
    Arena arena = {0};
    AxisValues masses = point_masses(distribution, &arena);
    size_t total = masses.count;
    if (has_continuous_part(distribution)) {
        Quantiles quantiles = quantiles_of(distribution, count, &arena);
        Index covered = {0};
        find_covered(&quantiles, masses, &covered);
        total += count - covered.count;
        index_free(&covered);
    }
    arena_free(&arena);
    return total;
}

/* Does one of its continuous parts span this range? */
static bool spans(const Distribution *distribution, double from, double to) {
    for (size_t i = 0; i < distribution_part_count(distribution); i++) {
        double lower = INFINITY, upper = -INFINITY;
        if (distribution_part(distribution, i)->kind != DISTRIBUTION_DISCRETE)
            distribution_support(distribution_part(distribution, i), &lower, &upper);
        if (lower <= from && to <= upper)
            return true;
    }
    return false;
}

bool axis_holds(const Distribution *distribution, double value) {
    for (size_t i = 0; i < distribution_part_count(distribution); i++) {
        const Distribution *part = distribution_part(distribution, i);
        for (size_t k = 0; part->kind == DISTRIBUTION_DISCRETE && k < part->count; k++)
            if (part->values[k] == value)
                return true;
    }
    return spans(distribution, value, value);
}

bool axis_covers(const Distribution *distribution, const Distribution *other) {
    Arena arena = {0};
    AxisValues own = point_masses(distribution, &arena), needed = point_masses(other, &arena);
    double *sorted = arena_copy(&arena, own.values, own.count, sizeof *sorted);
    gsl_sort(sorted, 1, own.count);
    bool covers = true;
    for (const double *value = needed.values; covers && value < needed.values + needed.count; value++) {
        size_t place = count_below(own.count, sorted, *value);
        covers = (place < own.count && sorted[place] == *value) || spans(distribution, *value, *value);
    }
    for (size_t i = 0; covers && i < distribution_part_count(other); i++) {
        double lower = 0, upper = 0;
        distribution_support(distribution_part(other, i), &lower, &upper);
        covers = distribution_part(other, i)->kind == DISTRIBUTION_DISCRETE || spans(distribution, lower, upper);
    }
    arena_free(&arena);
    return covers;
}
