/* Rows of the mean of y, and of its noise. */
#include <math.h>

#include "posterior/table_row.h"

static void build_means_row(Cloud *cloud, Table *table) {
    double *means = cloud->work->densities;
    Range range = {INFINITY, -INFINITY};
    for (Sweep sweep = sweep_table(cloud, table); sweep_next(&sweep);) {
        cloud->work->likelihood.family->block_mean(&sweep.block, means + sweep.start);
        range = range_union(range, kernels_of(cloud)->range(sweep.block.count, means + sweep.start));
    }
    /* The value nearest 0 takes off a shared offset, and no outlier can move it. */
    begin_row(cloud, &table->means, range.least > 0 ? range.least : range.greatest < 0 ? range.greatest : 0);
    Span span = span_of(cloud, table);
    for (const Run *run = span.runs; run < span.runs + span.count; run++)
        kernels_of(cloud)->narrow(run->count, means + run->start, table->means.reference,
                                  table->means.values + run->start);
    table->means.stamp = stamp_unless_failed(cloud);
}

Sums table_mean_moments(Cloud *cloud, Table *table) {
    if (!is_built(cloud, &table->means))
        build_means_row(cloud, table);
    const Weights *weights = &cloud->weights;
    Sums sums = weights->kernels->moments_single(weights_in(weights, weights->live), table->means.values);
    sums = (Sums){sums.first / weights->total, sums.second / weights->total};
    /* The variance errs upward by more than single precision can have lost. */
    return (Sums){table->means.reference + sums.first, sums.second * (1 + 4e-6) - sums.first * sums.first};
}

static void build_noise_rows(Cloud *cloud, Table *table) {
    const Kernels *kernels = kernels_of(cloud);
    double values[BLOCK];
    begin_row(cloud, &table->variances, 0);
    begin_row(cloud, &table->entropy, 0);
    for (Sweep sweep = sweep_table(cloud, table); sweep_next(&sweep);) {
        const double *sds = sweep.block.arguments[1].values;
        kernels->multiply(sweep.block.count, sds, sds, values);
        kernels->narrow(sweep.block.count, values, 0, table->variances.values + sweep.start);
        kernels->log(sweep.block.count, sds, values);
        kernels->narrow(sweep.block.count, values, 0, table->entropy.values + sweep.start);
    }
    table->variances.stamp = stamp_unless_failed(cloud);
}

Sums table_noise(Cloud *cloud, Table *table) {
    double sd = likelihood_known_sd(&cloud->work->likelihood, table->x);
    if (!isnan(sd))
        return (Sums){sd * sd, log(sd)};
    if (!is_built(cloud, &table->variances))
        build_noise_rows(cloud, table);
    return (Sums){row_mean(cloud, &table->variances), row_mean(cloud, &table->entropy)};
}
