#include "posterior/weights.h"

#include <math.h>

/* The negligible weights together come to less than this share of the greatest. */
#define NEGLIGIBLE_MASS 1e-7
enum { RUN_GRAIN = 32 };

Weights weights_make(size_t count, const Kernels *kernels, Arena *arena) {
    return (Weights){.kernels = kernels,
                     .count = count,
                     .logs = ARENA_NEW(arena, double, count),
                     .trial = ARENA_NEW(arena, double, count),
                     .values = ARENA_NEW(arena, double, count),
                     .single = ARENA_NEW(arena, float, count),
                     .run_storage = ARENA_NEW(arena, Run, count / RUN_GRAIN + 1),
                     .everything = {0, count}};
}

void weights_make_equal(Weights *weights) {
    for (size_t i = 0; i < weights->count; i++) {
        weights->logs[i] = 0;
        weights->values[i] = weights->single[i] = 1;
    }
    weights->total = weights->effective = (double)weights->count;
    weights->log_total = log(weights->total);
    weights->dropped = 0;
    weights->run_storage[0] = weights->everything;
    weights->live = (Span){weights->run_storage, 1};
}

static bool any_weight(const float *weights, size_t count) {
    int any = 0;
    if (weights[0] > 0)
        return true;
    for (size_t i = 0; i < count; i++)
        any |= weights[i] > 0;
    return any;
}

static void find_runs(Weights *weights) {
    Run *runs = weights->run_storage;
    size_t found = 0;
    for (size_t start = 0; start < weights->count; start += RUN_GRAIN) {
        size_t count = smaller(RUN_GRAIN, weights->count - start);
        if (!any_weight(weights->single + start, count))
            continue;
        if (found > 0 && runs[found - 1].start + runs[found - 1].count == start)
            runs[found - 1].count += count;
        else
            runs[found++] = (Run){start, count};
    }
    weights->live = (Span){runs, found};
}

void weights_try(Weights *weights, const double *gains, double power) {
    const Kernels *kernels = weights->kernels;
    kernels->scale_add(weights->count, gains, power, weights->logs, weights->trial);
    Range range = kernels->range(weights->count, weights->trial);
    if (!isfinite(range.greatest)) {
        weights->log_total = range.greatest;
        weights->effective = 0;
        return;
    }
    double cutoff = log(NEGLIGIBLE_MASS / (double)weights->count);
    Sums sums =
        kernels->weigh(weights->count, weights->trial, range.greatest, cutoff, weights->values, weights->single);
    weights->total = sums.first;
    weights->log_total = range.greatest + log(sums.first);
    weights->effective = sums.first * sums.first / sums.second;
    weights->dropped = range.least - range.greatest < cutoff ? NEGLIGIBLE_MASS / sums.first : 0;
}

void weights_keep(Weights *weights) {
    double *old = weights->logs;
    weights->logs = weights->trial;
    weights->trial = old;
    find_runs(weights);
}

double weights_mean(const Weights *weights, const double *values) {
    double sum = 0;
    for (const Run *run = weights->live.runs; run < weights->live.runs + weights->live.count; run++)
        sum += weights->kernels->dot(run->count, weights->values + run->start, values + run->start);
    return sum / weights->total;
}

double weights_mean_single(const Weights *weights, const float *values) {
    double sum = 0;
    for (const Run *run = weights->live.runs; run < weights->live.runs + weights->live.count; run++)
        sum += weights->kernels->dot_single(run->count, weights->single + run->start, values + run->start);
    return sum / weights->total;
}

double weights_covariance(const Weights *weights, const double *a, double a_mean, const double *b, double b_mean) {
    double sum = 0;
    for (const Run *run = weights->live.runs; run < weights->live.runs + weights->live.count; run++)
        sum += weights->kernels->co_deviation(run->count, weights->values + run->start, a + run->start, a_mean,
                                              b + run->start, b_mean);
    return sum / weights->total;
}

double weights_mean_log(const Weights *weights, const double *logs, bool all_finite) {
    if (all_finite)
        return weights_mean(weights, logs);
    double sum = 0;
    for (size_t i = 0; i < weights->count; i++)
        if (isfinite(weights->logs[i]))
            sum += isfinite(logs[i]) ? weights->values[i] * logs[i] : logs[i];
    return sum / weights->total;
}

void weights_resample(const Weights *weights, double uniform, size_t count, uint32_t *chosen) {
    /* Item i begins at the first mark beyond the mass before it. Whatever rounding leaves over at the end goes to the
     * last item that has any weight. */
    double marks_per_mass = (double)count / weights->total, mass = 0;
    for (size_t k = 0; k < count; k++)
        chosen[k] = 0;
    for (size_t i = 0; i < weights->count; i++) {
        int64_t first = (int64_t)(mass * marks_per_mass + uniform);
        if (first < (int64_t)count && weights->values[i] > 0)
            chosen[first] = (uint32_t)i;
        mass += weights->values[i];
    }
    for (size_t k = 1; k < count; k++)
        chosen[k] = chosen[k] > chosen[k - 1] ? chosen[k] : chosen[k - 1];
}
