#include "posterior/sample/particles/proposal.h"

#include <math.h>
#include <string.h>

/* The share of the t that covers everything, and the least of a cluster, so that a rare mode is proposed too. */
#define WHOLE_SHARE 0.1
#define LEAST_SHARE 0.02

enum { MOST_POINTS = 2048, SPLIT_ITERATIONS = 3 };

Proposal proposal_make(const Likelihood *likelihood, size_t particles, Arena *arena) {
    size_t dimension = (size_t)likelihood->process->parameter_count, points = smaller(particles, MOST_POINTS);
    Proposal proposal = {.point_count = points,
                         .points = ARENA_NEW(arena, double, dimension *points),
                         .scratch = ARENA_NEW(arena, double, points),
                         .chosen = ARENA_NEW(arena, uint32_t, points)};
    /* In many dimensions, few degrees of freedom put most draws well inside or outside a normal's shell. */
    int df = (int)larger(4, dimension / 2 * 2);
    for (size_t k = 0; k < LENGTH(proposal.parts); k++)
        proposal.parts[k] = multivariate_t_make(likelihood->setup->kernels, dimension, df, arena);
    return proposal;
}

void proposal_fit(Proposal *proposal, const Population *population, const Weights *weights) {
    population_fit(population, weights, &proposal->parts[0]);
    proposal->count = 1;
    proposal->shares[0] = 1;
}

/* A cluster is a run of the points. */
static double *coordinates(const Proposal *proposal, Run cluster, size_t p) {
    return proposal->points + p * proposal->point_count + cluster.start;
}

/* Are there enough points for a covariance? Copies of one particle lie side by side, and count once. */
static bool has_shape(const Proposal *proposal, Run cluster) {
    const double *values = coordinates(proposal, cluster, 0);
    size_t distinct = 0, dimension = proposal->parts[0].dimension;
    for (size_t i = 1; i < cluster.count; i++)
        distinct += values[i] != values[i - 1];
    return distinct >= 16 + 2 * dimension * (dimension + 1);
}

static double mean_of(size_t count, const double *values) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

typedef struct {
    size_t coordinate;
    double at, explained; /* the share of the variance that lies between the two sides */
} Cut;

/* By two-means. */
static Cut cut_along(const Proposal *proposal, Run cluster, size_t p) {
    const Kernels *kernels = proposal->parts[0].kernels;
    const double *values = coordinates(proposal, cluster, p);
    double mean = mean_of(cluster.count, values), count = (double)cluster.count, *deviations = proposal->scratch,
           next = 0;
    kernels->scale_shift(cluster.count, values, 1, -mean, deviations);
    double squares = kernels->dot(cluster.count, deviations, deviations);
    Cut cut = {.coordinate = p};
    for (int iteration = 0; iteration < SPLIT_ITERATIONS; iteration++) {
        double below = 0, sum = 0;
        for (size_t i = 0; i < cluster.count; i++) {
            double is_below = deviations[i] < next;
            below += is_below;
            sum += is_below * deviations[i];
        }
        if (below == 0 || below == count)
            break;
        cut = (Cut){p, mean + next, sum * sum * (1 / below + 1 / (count - below)) / squares};
        next = (sum / below - sum / (count - below)) / 2;
    }
    return cut;
}

/* Puts the points below the best cut first, each side in its old order, and returns how many they are. */
static size_t partition(Proposal *proposal, Run cluster) {
    size_t dimension = proposal->parts[0].dimension, below = 0, placed = 0;
    Cut best = cut_along(proposal, cluster, 0);
    for (size_t p = 1; p < dimension; p++) {
        Cut cut = cut_along(proposal, cluster, p);
        best = cut.explained > best.explained ? cut : best;
    }
    const double *along = coordinates(proposal, cluster, best.coordinate);
    for (size_t i = 0; i < cluster.count; i++)
        below += along[i] < best.at;
    for (size_t i = 0; i < cluster.count; i++) {
        bool is_below = along[i] < best.at;
        proposal->chosen[is_below ? placed : below + i - placed] = (uint32_t)i;
        placed += is_below;
    }
    for (size_t p = 0; p < dimension; p++) {
        double *values = coordinates(proposal, cluster, p);
        for (size_t i = 0; i < cluster.count; i++)
            proposal->scratch[i] = values[proposal->chosen[i]];
        memcpy(values, proposal->scratch, cluster.count * sizeof *values);
    }
    return below;
}

/* A t at the centre of one cluster, with the covariance of another. */
static void add_part(Proposal *proposal, Run cluster, Run shape) {
    MultivariateT *part = &proposal->parts[proposal->count];
    double *weights = proposal->scratch, centre[MAX_PARAMETERS];
    for (size_t i = 0; i < shape.count; i++)
        weights[i] = 1 / (double)shape.count;
    for (size_t p = 0; p < part->dimension; p++) {
        part->means[p] = mean_of(cluster.count, coordinates(proposal, cluster, p));
        centre[p] = mean_of(shape.count, coordinates(proposal, shape, p));
        for (size_t q = 0; q <= p; q++)
            part->root[p * part->dimension + q] =
                part->kernels->co_deviation(shape.count, weights, coordinates(proposal, shape, p), centre[p],
                                            coordinates(proposal, shape, q), centre[q]);
    }
    multivariate_t_factor(part);
    proposal->shares[proposal->count++] = fmax((double)cluster.count / (double)proposal->point_count, LEAST_SHARE);
}

/* Halves a cluster that has a shape into at most this many parts. A side too small to have one borrows the other's. */
static void add_parts(Proposal *proposal, Run cluster, size_t parts) {
    size_t below = parts > 1 ? partition(proposal, cluster) : 0;
    Run sides[] = {{cluster.start, below}, {cluster.start + below, cluster.count - below}};
    bool shaped[] = {has_shape(proposal, sides[0]), has_shape(proposal, sides[1])};
    if (below == 0 || below == cluster.count || !(shaped[0] || shaped[1])) {
        add_part(proposal, cluster, cluster);
        return;
    }
    for (int side = 0; side < 2; side++) {
        if (shaped[side])
            add_parts(proposal, sides[side], parts / 2);
        else
            add_part(proposal, sides[side], sides[1 - side]);
    }
}

void proposal_refine(Proposal *proposal, const Population *population, const Weights *weights) {
    Run all = {0, proposal->point_count};
    for (size_t i = 0; i < all.count; i++)
        proposal->chosen[i] = (uint32_t)(i * population->count / all.count);
    if (weights)
        weights_resample(weights, 0.5, all.count, proposal->chosen);
    for (size_t p = 0; p < population->dimension; p++)
        for (size_t i = 0; i < all.count; i++)
            proposal->points[p * all.count + i] = population->latents[p * population->count + proposal->chosen[i]];
    if (!has_shape(proposal, all))
        return;
    add_parts(proposal, all, MOST_CLUSTERS);
    double total = 0;
    for (size_t k = 1; k < proposal->count; k++)
        total += proposal->shares[k];
    for (size_t k = 1; k < proposal->count; k++)
        proposal->shares[k] *= (1 - WHOLE_SHARE) / total;
    proposal->shares[0] = WHOLE_SHARE;
}

void proposal_add(Proposal *proposal, const MultivariateT *part, double share) {
    multivariate_t_copy(&proposal->parts[proposal->count], part, 1);
    part->kernels->scale_shift(proposal->count, proposal->shares, 1 - share, 0, proposal->shares);
    proposal->shares[proposal->count++] = share;
}

/* Each part fills a stretch of a ring that is turned at random, so each point has every part's chance. */
void proposal_draw(const Proposal *proposal, Stream *stream, size_t count, double *points, double *log_densities) {
    if (proposal->count == 1) {
        multivariate_t_draw(&proposal->parts[0], stream, count, points, log_densities);
        return;
    }
    double edge = stream_uniform(stream) * (double)count;
    size_t at = (size_t)edge, last = at + count;
    for (size_t k = 0; k < proposal->count; k++) {
        edge += proposal->shares[k] * (double)count;
        size_t end = k + 1 == proposal->count ? last : smaller((size_t)edge, last);
        while (at < end) {
            size_t length = smaller(end - at, count - at % count);
            multivariate_t_fill(&proposal->parts[k], stream, length, points + at % count, count);
            at += length;
        }
    }
    proposal_log_densities(proposal, count, points, count, log_densities);
}

void proposal_log_densities(const Proposal *proposal, size_t count, const double *points, size_t stride, double *out) {
    const Kernels *kernels = proposal->parts[0].kernels;
    multivariate_t_log_densities(&proposal->parts[0], count, points, stride, out);
    /* The others are summed as multiples of the first, whose tails are as heavy as any. */
    for (size_t start = 0; proposal->count > 1 && start < count; start += BLOCK) {
        size_t length = smaller(BLOCK, count - start);
        double sums[BLOCK], ratios[BLOCK];
        for (size_t i = 0; i < length; i++)
            sums[i] = proposal->shares[0];
        for (size_t k = 1; k < proposal->count; k++) {
            multivariate_t_log_densities(&proposal->parts[k], length, points + start, stride, ratios);
            kernels->subtract(length, ratios, out + start, ratios);
            kernels->exp(length, ratios, ratios);
            kernels->accumulate(length, ratios, proposal->shares[k], sums);
        }
        kernels->log(length, sums, sums);
        kernels->add(length, out + start, sums, out + start);
    }
}
