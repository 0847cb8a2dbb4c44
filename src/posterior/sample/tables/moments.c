/* Rows of the mean of y, and of its noise. */
#include <math.h>

#include "posterior/sample/tables/row.h"

/* The value nearest 0 takes off a shared offset, and no outlier can move it. */
static double nearest_zero(Range range) {
    return fmin(fmax(range.least, 0), range.greatest);
}

static void build_means_row(WeightedSample *sample, Table *table) {
    double *means = sample->work->densities;
    Range range = {INFINITY, -INFINITY};
    for (Sweep sweep = sweep_table(sample, table); sweep_next(&sweep);) {
        sample->work->likelihood.family->block_mean(&sweep.block, means + sweep.start);
        range = range_union(range, kernels_of(sample)->range(sweep.block.count, means + sweep.start));
    }
    begin_row(sample, &table->means, nearest_zero(range));
    Runs span = span_of(sample, table);
    for (const Run *run = span.runs; run < span.runs + span.count; run++)
        kernels_of(sample)->narrow(run->count, means + run->start, table->means.reference,
                                   table->means.values + run->start);
}

Row *table_means_row(WeightedSample *sample, Table *table) {
    Row *row = &table->means;
    if (is_built(sample, row))
        return row;
    const Locations *single = sample->work->likelihood.family->gaussian ? single_locations_of(sample, table) : NULL;
    table->known_sd = single ? single->constant : NAN;
    if (single) {
        begin_row(sample, row, nearest_zero(single->range));
        fill_row(sample, table, EACH_COPY, single->values, 1, -row->reference, row);
        table->mean_range = (Range){single->range.least - row->reference, single->range.greatest - row->reference};
    } else {
        build_means_row(sample, table);
    }
    row->built_for = stamp_unless_failed(sample);
    return row;
}

Sums table_mean_moments(WeightedSample *sample, Table *table) {
    table_means_row(sample, table);
    const Weights *weights = &sample->weights;
    Sums sums = weights->kernels->moments_single(weights_in(weights, weights->live), table->means.values);
    sums = (Sums){sums.first / weights->total, sums.second / weights->total};
    /* The variance errs upward by more than single precision can have lost. */
    return (Sums){table->means.reference + sums.first, sums.second * (1 + 4e-6) - sums.first * sums.first};
}

static void build_noise_rows(WeightedSample *sample, Table *table) {
    const Kernels *kernels = kernels_of(sample);
    double values[BLOCK];
    begin_row(sample, &table->variances, 0);
    begin_row(sample, &table->entropy, 0);
    for (Sweep sweep = sweep_table(sample, table); sweep_next(&sweep);) {
        const double *sds = sweep.block.arguments[1].values;
        kernels->multiply(sweep.block.count, sds, sds, values);
        kernels->narrow(sweep.block.count, values, 0, table->variances.values + sweep.start);
        kernels->log(sweep.block.count, sds, values);
        kernels->narrow(sweep.block.count, values, 0, table->entropy.values + sweep.start);
    }
    table->variances.built_for = stamp_unless_failed(sample);
}

Sums table_noise(WeightedSample *sample, Table *table) {
    table_means_row(sample, table);
    double sd = isnan(table->known_sd) ? likelihood_known_sd(&sample->work->likelihood, table->x) : table->known_sd;
    if (!isnan(sd))
        return (Sums){sd * sd, log(sd)};
    if (!is_built(sample, &table->variances))
        build_noise_rows(sample, table);
    return (Sums){row_mean(sample, &table->variances), row_mean(sample, &table->entropy)};
}
