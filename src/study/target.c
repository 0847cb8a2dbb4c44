#include "study/target.h"

#include <gsl/gsl_qrng.h>
#include <gsl/gsl_sort.h>
#include <math.h>
#include <string.h>

#include "stats/gauss.h"
#include "stats/weighted.h"
#include "study/axis.h"

Target target_make(const InputSpace *space, Arena *arena) {
    Target target = {.space = space};
    if (!space->marginals) {
        target.cumulative = ARENA_NEW(arena, double, space->rows.count);
        double sum = 0;
        for (size_t row = 0; row < space->rows.count; row++)
            target.cumulative[row] = sum += space->row_weights[row];
    }
    return target;
}

static size_t copy_row(const Target *target, double uniform, double *x) {
    const Points *rows = &target->space->rows;
    size_t last = rows->count - 1, row = count_below(last, target->cumulative, uniform * target->cumulative[last]);
    memcpy(x, points_row(rows, row), (size_t)rows->dimension * sizeof *x);
    return row;
}

size_t target_draw(const Target *target, Stream *stream, double *x) {
    const InputSpace *space = target->space;
    if (!space->marginals)
        return copy_row(target, stream_uniform(stream), x);
    for (int i = 0; i < space->dimension; i++)
        x[i] = distribution_transform(&space->marginals[i], stream_uniform(stream));
    return SIZE_MAX;
}

/* GSL's sequence leaves out the origin, without which no run of points is balanced. Each point is moved to about the
 * middle of its cell, but not to a round number that a formula might single out. */
static void sobol_points(const InputSpace *space, size_t count, double *values) {
    size_t dimension = (size_t)space->dimension;
    gsl_qrng *sequence = gsl_qrng_alloc(gsl_qrng_sobol, (unsigned)dimension);
    double nudge = (0.5 + M_SQRT2 * 1e-6) / exp2(ceil(log2((double)count)));
    for (size_t k = 0; k < count; k++) {
        double *x = values + k * dimension;
        if (k > 0)
            gsl_qrng_get(sequence, x);
        for (size_t i = 0; i < dimension; i++)
            x[i] = distribution_transform(&space->marginals[i], x[i] + nudge);
    }
    gsl_qrng_free(sequence);
}

Points target_spread(const Target *target, size_t count, Arena *arena) {
    const InputSpace *space = target->space;
    size_t dimension = (size_t)space->dimension;
    double *values = ARENA_NEW(arena, double, count *dimension);
    if (space->marginals && dimension > 1)
        sobol_points(space, count, values);
    for (size_t k = 0; k < count; k++) {
        double uniform = ((double)k + 0.5) / (double)count;
        if (!space->marginals)
            copy_row(target, uniform, values + k * dimension);
        else if (dimension == 1)
            values[k] = distribution_transform(&space->marginals[0], uniform);
    }
    if (dimension == 1)
        gsl_sort(values, 1, count);
    return (Points){count, space->dimension, values};
}

static Rule equal_rule(Points points, Arena *arena) {
    double *weights = ARENA_NEW(arena, double, points.count);
    for (size_t k = 0; k < points.count; k++)
        weights[k] = 1 / (double)points.count;
    return (Rule){points, weights};
}

Rule rule_product(const Rule *factors, int dimension, Arena *arena) {
    size_t count = 1;
    for (int i = 0; i < dimension; i++)
        count *= factors[i].points.count;
    double *values = ARENA_NEW(arena, double, count *(size_t)dimension), *weights = ARENA_NEW(arena, double, count);
    for (size_t k = 0; k < count; k++) {
        weights[k] = 1;
        size_t rest = k;
        for (int i = dimension; i-- > 0;) {
            size_t node = rest % factors[i].points.count;
            rest /= factors[i].points.count;
            values[k * (size_t)dimension + (size_t)i] = factors[i].points.values[node];
            weights[k] *= factors[i].weights[node];
        }
    }
    return (Rule){{count, dimension, values}, weights};
}

void rule_moments(const Rule *rule, int input, double *mean, double *variance) {
    /* Measured from the first value, an input that never varies has a variance of exactly 0. */
    double origin = rule->points.values[input], offset = 0;
    for (size_t s = 0; s < rule->points.count; s++)
        offset += rule->weights[s] * (points_row(&rule->points, s)[input] - origin);
    *mean = origin + offset;
    *variance = 0;
    for (size_t s = 0; s < rule->points.count; s++)
        *variance += rule->weights[s] * pow(points_row(&rule->points, s)[input] - origin - offset, 2);
}

Rule marginal_atoms(const Distribution *marginal, Arena *arena) {
    size_t count = written_mass_count(marginal);
    double *values = ARENA_NEW(arena, double, count), *weights = ARENA_NEW(arena, double, count);
    for (size_t p = 0, k = 0; k < count; p++) {
        const Distribution *part = distribution_part(marginal, p);
        for (size_t v = 0; part->kind == DISTRIBUTION_DISCRETE && v < part->count; v++, k++) {
            values[k] = part->values[v];
            weights[k] = distribution_part_weight(marginal, p) / (double)part->count;
        }
    }
    return (Rule){{count, 1, values}, weights};
}

Rule target_rule(const Target *target, size_t limit, Arena *arena) {
    const InputSpace *space = target->space;
    if (!space->marginals && space->rows.count <= limit)
        return (Rule){space->rows, space->row_weights};
    Rule factors[MAX_INPUTS];
    double count = 1;
    for (int i = 0; i < space->dimension; i++) {
        if (!space->marginals || has_continuous_part(&space->marginals[i]))
            return equal_rule(target_spread(target, limit, arena), arena);
        factors[i] = marginal_atoms(&space->marginals[i], arena);
        count *= (double)factors[i].points.count;
    }
    if (count > (double)limit)
        return equal_rule(target_spread(target, limit, arena), arena);
    return rule_product(factors, space->dimension, arena);
}

Rule target_average_rule(const InputSpace *space, Arena *arena) {
    enum { GAUSS_NODES = 256, SPREAD_POINTS = 4096 };
    const Distribution *marginal = space->marginals;
    if (!marginal || space->dimension > 1 || marginal->kind == DISTRIBUTION_DISCRETE ||
        marginal->kind == DISTRIBUTION_MIXTURE) {
        Target target = target_make(space, arena);
        return target_rule(&target, marginal ? SPREAD_POINTS : space->rows.count, arena);
    }
    double *nodes = ARENA_NEW(arena, double, GAUSS_NODES), *weights = ARENA_NEW(arena, double, GAUSS_NODES);
    gauss_legendre(GAUSS_NODES, nodes, weights);
    for (size_t k = 0; k < GAUSS_NODES; k++)
        nodes[k] = distribution_transform(marginal, nodes[k]);
    return (Rule){{GAUSS_NODES, 1, nodes}, weights};
}
