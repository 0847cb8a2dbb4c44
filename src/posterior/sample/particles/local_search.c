#include "posterior/sample/particles/local_search.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { DRAWS_PER_AXIS = 32 };

/* Draws that all lie this many nats further below the summit than is usual have missed its peak. */
#define SLIPPED 2.0
/* The first step of a local search, as a share of the prior's spread. */
#define FIRST_STEP 0.05
/* The power to which the prior is raised, to see where the data alone lead. */
#define WEAK_PRIOR 0.1
/* That climb goes on while a round gains this many nats. */
#define LEAST_GAIN 0.1

Mode mode_make(const Likelihood *likelihood, Arena *arena) {
    size_t dimension = (size_t)likelihood->process->parameter_count;
    return (Mode){.shape = multivariate_t_make(likelihood->setup->kernels, dimension, NORMAL_DF, arena),
                  .summit = ARENA_NEW(arena, double, dimension)};
}

void mode_copy(Mode *mode, const Mode *from) {
    multivariate_t_copy(&mode->shape, &from->shape, 1);
    memcpy(mode->summit, from->summit, mode->shape.dimension * sizeof(double));
    mode->height = from->height;
    mode->log_mass = from->log_mass;
}

LocalSearch local_search_make(Likelihood *likelihood, Arena *arena) {
    size_t draws = DRAWS_PER_AXIS * ((size_t)likelihood->process->parameter_count + 1);
    return (LocalSearch){.sampler = importance_make(likelihood, draws, NORMAL_DF, arena),
                         .segments = segments_make(likelihood, draws + 1, arena),
                         .found = mode_make(likelihood, arena)};
}

void local_search_resume(LocalSearch *search, const Mode *mode) {
    mode_copy(&search->found, mode);
    search->found.log_mass = -DBL_MAX;
    search->effective = 0;
}

void local_search_start(LocalSearch *search, const Population *points, size_t point, const double *scales) {
    MultivariateT *shape = &search->found.shape;
    size_t dimension = shape->dimension;
    memset(shape->root, 0, dimension * dimension * sizeof(double));
    for (size_t p = 0; p < dimension; p++) {
        shape->means[p] = search->found.summit[p] = points->latents[p * points->count + point];
        shape->root[p * dimension + p] = pow(FIRST_STEP * scales[p], 2);
    }
    multivariate_t_factor(shape);
    search->found.log_mass = -DBL_MAX;
    search->effective = 0;
}

/* Draws that are wider than the found mode's shape have even weights, and show whether the mode reaches further. */
static void draw_around(LocalSearch *search, const History *history, Stream *stream) {
    const MultivariateT *shape = &search->found.shape;
    multivariate_t_copy(&search->sampler.proposal, shape, 1 + 2 / sqrt((double)shape->dimension));
    importance_draw(&search->sampler, history, stream);
}

/* Refits the found mode to the draws, under the posterior times some factors. Returns how many were effective. */
static double refit(LocalSearch *search, const double *log_factors) {
    ImportanceSampler *sampler = &search->sampler;
    MassEstimate estimate = importance_weigh(sampler, log_factors);
    search->found.log_mass = estimate.log_mass;
    if (estimate.effective > 0) {
        importance_adapt(sampler, &sampler->draws);
        multivariate_t_copy(&search->found.shape, &sampler->proposal, 1);
    }
    return estimate.effective;
}

/* Returns log factors that rule out the draws beyond a valley, as seen from the found mode's summit, lest a higher hill
 * carry the search off. Moves the summit to the highest of the other draws. */
static const double *keep_to_hill(LocalSearch *search, const History *history) {
    const Population *draws = &search->sampler.draws;
    Segments *segments = &search->segments;
    Mode *found = &search->found;
    double *log_factors = search->sampler.logs;
    /* The first segment is the summit alone, whose height changes with the data. */
    segments_begin(segments, draws->count + 1, MOST_PROBES);
    for (size_t p = 0; p < draws->dimension; p++) {
        segments_lay(segments, 0, p, found->summit[p], found->summit[p]);
        for (size_t i = 0; i < draws->count; i++)
            segments_lay(segments, i + 1, p, draws->latents[p * draws->count + i], found->summit[p]);
    }
    segments_probe(segments, history);
    double height = found->height = segments->probes.log_posteriors[0];
    for (size_t i = 0; i < draws->count; i++) {
        log_factors[i] = segment_has_valley(segments, i + 1, draws->log_posteriors[i], height, 0) ? -INFINITY : 0;
        if (draws->log_posteriors[i] + log_factors[i] > found->height) {
            found->height = draws->log_posteriors[i];
            for (size_t p = 0; p < draws->dimension; p++)
                found->summit[p] = draws->latents[p * draws->count + i];
        }
    }
    return log_factors;
}

/* If all the draws lie well below the summit, its peak has slipped between them. Returns whether that was so. */
static bool shrink_to_summit(LocalSearch *search) {
    const Population *draws = &search->sampler.draws;
    Mode *found = &search->found;
    double highest = found->shape.kernels->range(draws->count, draws->log_posteriors).greatest;
    if (highest >= found->height - SLIPPED - (double)draws->dimension)
        return false;
    multivariate_t_copy(&found->shape, &search->sampler.proposal, 0.01);
    memcpy(found->shape.means, found->summit, draws->dimension * sizeof(double));
    return true;
}

bool local_search_round(LocalSearch *search, const History *history, Stream *stream) {
    const MultivariateT *shape = &search->found.shape;
    draw_around(search, history, stream);
    const double *log_factors = keep_to_hill(search, history);
    double log_peak = shape->log_peak;
    search->effective = shrink_to_summit(search) ? 0 : search->effective + refit(search, log_factors);
    if (log_peak - shape->log_peak > 0.2 * sqrt((double)shape->dimension))
        search->effective = 0;
    return search->effective < ENOUGH_EFFECTIVE;
}

void local_search_follow_data(LocalSearch *search, MultivariateT *shape, const History *history, Stream *stream) {
    ImportanceSampler *sampler = &search->sampler;
    const Kernels *kernels = shape->kernels;
    multivariate_t_copy(&search->found.shape, shape, 1);
    size_t count = sampler->draws.count;
    double highest = -DBL_MAX, gain = INFINITY;
    for (int round = 0; gain > LEAST_GAIN && round < MOST_ROUNDS; round++) {
        draw_around(search, history, stream);
        population_log_priors(&sampler->draws, sampler->logs);
        kernels->scale_shift(count, sampler->logs, WEAK_PRIOR - 1, 0, sampler->logs);
        kernels->add(count, sampler->logs, sampler->draws.log_posteriors, sampler->scratch);
        rule_out_invalid(count, sampler->scratch);
        double reached = kernels->range(count, sampler->scratch).greatest;
        gain = reached - highest;
        highest = reached;
        refit(search, sampler->logs);
    }
    multivariate_t_copy(shape, &search->found.shape, 1);
}
