#include "posterior/sample/particles/lattice.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "posterior/sample/particles/tempering.h"
#include "stats/log_sum.h"

enum { DEGREES_OF_FREEDOM = 5 };
/* A point with a lower log weight is so far out that the model need not be valid there. */
#define LEAST_LOG_WEIGHT (-8.0)

Lattice *lattice_new(Likelihood *likelihood, size_t count, Arena *arena) {
    size_t dimension = (size_t)likelihood->process->parameter_count;
    Lattice *lattice = ARENA_NEW(arena, Lattice, 1);
    *lattice = (Lattice){.standard = ARENA_NEW(arena, double, dimension *count),
                         .log_densities = ARENA_NEW(arena, double, count),
                         .fitted = multivariate_t_make(likelihood->setup->kernels, dimension, NORMAL_DF, arena),
                         .points = population_make(likelihood, count, arena),
                         .scratch = ARENA_NEW(arena, double, count)};
    /* The first axis is cut evenly. Along each other one the points go round by an irrational step: a power of the
     * golden ratio, as it is generalised to more dimensions. */
    double ratio = 2;
    for (int iteration = 0; iteration < 60; iteration++)
        ratio = pow(1 + ratio, 1 / (double)larger(dimension, 2));
    for (size_t p = 0; p < dimension; p++) {
        double step = p == 0 ? 1 / (double)count : pow(ratio, -(double)p);
        for (size_t i = 0; i < count; i++) {
            double uniform = fmod(((double)i + 0.5) * step, 1);
            double value = lattice->standard[p * count + i] = gsl_cdf_tdist_Pinv(uniform, DEGREES_OF_FREEDOM);
            lattice->log_densities[i] += log(gsl_ran_tdist_pdf(value, DEGREES_OF_FREEDOM));
        }
    }
    return lattice;
}

double lattice_lay_over(Lattice *lattice, const Population *particles, const Weights *weights) {
    const MultivariateT *fitted = &lattice->fitted;
    size_t count = particles->count, dimension = particles->dimension;
    double log_volume = 0;
    population_fit(particles, weights, &lattice->fitted);
    for (size_t p = 0; p < dimension; p++) {
        const double *row = fitted->root + p * dimension;
        double *latents = lattice->points.latents + p * count;
        fitted->kernels->scale_shift(count, lattice->standard, row[0], fitted->means[p], latents);
        for (size_t q = 1; q <= p; q++)
            fitted->kernels->accumulate(count, lattice->standard + q * count, row[q], latents);
        log_volume += log(row[p]);
    }
    return log_volume;
}

double lattice_replace(Lattice *lattice, Population *particles, const Weights *weights, const History *history,
                       double *log_weights) {
    const Kernels *kernels = weights->kernels;
    size_t count = particles->count;
    double log_volume = lattice_lay_over(lattice, particles, weights);
    population_evaluate(&lattice->points, history);
    kernels->subtract(count, lattice->points.log_posteriors, lattice->log_densities, log_weights);
    double log_total = log_sum(kernels, count, log_weights, lattice->scratch);
    kernels->scale_shift(count, log_weights, 2, -2 * log_total, lattice->scratch);
    if (!(exp(-log_sum(kernels, count, lattice->scratch, lattice->scratch)) >= RESAMPLING_THRESHOLD * (double)count))
        return NAN;
    size_t best = gsl_stats_max_index(log_weights, 1, count);
    kernels->scale_shift(count, log_weights, 1, -log_weights[best], log_weights);
    for (size_t i = 0; i < count; i++) {
        bool kept = log_weights[i] >= LEAST_LOG_WEIGHT;
        population_copy_item(particles, i, &lattice->points, kept ? i : best);
        log_weights[i] = kept ? log_weights[i] : -INFINITY;
    }
    return log_total + log_volume - log((double)count);
}
