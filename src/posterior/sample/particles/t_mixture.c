#include "posterior/sample/particles/t_mixture.h"

#include <string.h>

TMixture t_mixture_make(const Likelihood *likelihood, size_t most_parts, Arena *arena) {
    size_t dimension = (size_t)likelihood->process->parameter_count;
    TMixture mixture = {0};
    /* In many dimensions, few degrees of freedom put most draws well inside or outside a normal's shell. */
    int df = (int)larger(4, dimension / 2 * 2);
    for (size_t k = 0; k < most_parts; k++)
        mixture.parts[k] = multivariate_t_make(likelihood->setup->kernels, dimension, df, arena);
    return mixture;
}

void t_mixture_fit(TMixture *mixture, const Population *population, const Weights *weights) {
    population_fit(population, weights, &mixture->parts[0]);
    mixture->count = 1;
    mixture->shares[0] = 1;
}

void t_mixture_normalize(TMixture *mixture) {
    double total = 0;
    for (size_t k = 0; k < mixture->count; k++)
        total += mixture->shares[k];
    for (size_t k = 0; k < mixture->count; k++)
        mixture->shares[k] /= total;
}

/* Each part fills a stretch of a ring that is turned at random, so each point has every part's chance. */
void t_mixture_draw(const TMixture *mixture, Stream *stream, Sampling sampling, size_t count, double *points,
                    double *log_densities) {
    if (mixture->count == 1) {
        multivariate_t_draw(&mixture->parts[0], stream, sampling, count, points, count, log_densities);
        return;
    }
    double edge = stream_uniform(stream) * (double)count;
    size_t at = (size_t)edge, last = at + count;
    for (size_t k = 0; k < mixture->count; k++) {
        edge += mixture->shares[k] * (double)count;
        size_t end = k + 1 == mixture->count ? last : smaller((size_t)edge, last);
        while (at < end) {
            size_t length = smaller(end - at, count - at % count);
            multivariate_t_draw(&mixture->parts[k], stream, sampling, length, points + at % count, count, NULL);
            at += length;
        }
    }
    t_mixture_log_densities(mixture, count, points, count, log_densities);
}

void t_mixture_log_densities(const TMixture *mixture, size_t count, const double *points, size_t stride, double *out) {
    enum { PIECE = 256 };
    const Kernels *kernels = mixture->parts[0].kernels;
    multivariate_t_log_densities(&mixture->parts[0], count, points, stride, out);
    for (size_t start = 0; mixture->count > 1 && start < count; start += PIECE) {
        size_t length = smaller(PIECE, count - start);
        double logs[MOST_PARTS][PIECE], sums[PIECE] = {0}, *greatest = out + start;
        memcpy(logs[0], greatest, length * sizeof *greatest);
        for (size_t k = 1; k < mixture->count; k++) {
            multivariate_t_log_densities(&mixture->parts[k], length, points + start, stride, logs[k]);
            kernels->doubles[EACH_MAX](
                length, (Operand[]){plain_operand(greatest), plain_operand(logs[k]), plain_operand(greatest)},
                greatest);
        }
        for (size_t k = 0; k < mixture->count; k++) {
            kernels->subtract(length, logs[k], greatest, logs[k]);
            kernels->exp(length, logs[k], logs[k]);
            kernels->accumulate(length, logs[k], mixture->shares[k], sums);
        }
        kernels->log(length, sums, sums);
        kernels->add(length, greatest, sums, greatest);
    }
}
