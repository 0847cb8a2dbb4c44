#include "measure/best_fit/support.h"

#include <gsl/gsl_qrng.h>
#include <math.h>

#include "stats/weighted.h"

static Nodes distinct_nodes(const Distribution *prior, Arena *arena) {
    double *values = arena_copy(arena, prior->values, prior->count, sizeof *values);
    return (Nodes){sort_distinct(prior->count, values), values};
}

const Support *support_new(const Process *process, Arena *arena) {
    Support *support = ARENA_NEW(arena, Support, 1);
    support->process = process;
    support->node_count = 1;
    for (int p = 0; p < process->parameter_count; p++) {
        const Distribution *prior = &process->parameters[p].prior;
        distribution_support(prior, &support->box.lower[p], &support->box.upper[p]);
        support->medians[p] = distribution_transform(prior, 0.5);
        double scale = 0.5 * (support->box.upper[p] - support->box.lower[p]);
        if (prior->kind == DISTRIBUTION_DISCRETE)
            support->nodes[p] = distinct_nodes(prior, arena);
        else
            scale = distribution_transform(prior, 0.75) - distribution_transform(prior, 0.25);
        /* The quartiles of a prior as vague as gamma(0.001, 0.001) say nothing of sizes. */
        support->scales[p] = scale > 1e-30 && scale < 1e30 ? scale : 1;
        support->node_count *= support->nodes[p].count > 0 ? (double)support->nodes[p].count : INFINITY;
    }
    return support;
}

size_t nodes_floor(const Nodes *nodes, double value) {
    size_t low = 0, high = nodes->count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (nodes->values[middle] <= value)
            low = middle;
        else
            high = middle;
    }
    return low;
}

double support_nearest(const Support *support, int parameter, double value) {
    const Nodes *nodes = &support->nodes[parameter];
    if (nodes->count == 0)
        return fmin(fmax(value, support->box.lower[parameter]), support->box.upper[parameter]);
    size_t below = nodes_floor(nodes, value), above = smaller(below + 1, nodes->count - 1);
    return nodes->values[value - nodes->values[below] <= nodes->values[above] - value ? below : above];
}

static double place(const Support *support, int parameter, double uniform, double widening) {
    double value = distribution_transform(&support->process->parameters[parameter].prior, uniform);
    double lower = support->box.lower[parameter], upper = support->box.upper[parameter];
    double median = support->medians[parameter];
    if (support->nodes[parameter].count > 0)
        return support->nodes[parameter].values[(size_t)(uniform * (double)support->nodes[parameter].count)];
    if (widening == 1)
        return value;
    if (isfinite(upper - lower))
        return lower + uniform * (upper - lower);
    if (lower != 0)
        return fmin(fmax(median + widening * (value - median), lower), upper);
    double centre = median > 1e-30 && median < 1e30 ? median : 1;
    return centre * pow(widening, 6 * uniform - 3);
}

double *support_spread(const Support *support, size_t count, Arena *arena) {
    unsigned size = (unsigned)support->process->parameter_count;
    double *points = ARENA_NEW(arena, double, count *size);
    gsl_qrng *sequence =
        gsl_qrng_alloc(size <= gsl_qrng_sobol->max_dimension ? gsl_qrng_sobol : gsl_qrng_reversehalton, size);
    for (size_t i = 0; i < count; i++) {
        double *point = points + i * size;
        /* By runs of points, since every fourth point of a Sobol sequence would cover only a part of the space. */
        double widening = i < 7 * count / 8 ? 4 : 16;
        if (i < 3 * count / 4)
            widening = 1;
        gsl_qrng_get(sequence, point);
        for (unsigned p = 0; p < size; p++)
            point[p] = i == 0 ? support->medians[p] : place(support, (int)p, point[p], widening);
    }
    gsl_qrng_free(sequence);
    return points;
}
