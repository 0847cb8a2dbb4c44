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
    Runs items = items_of(sample, table);
    for (const Run *run = items.runs; run < items.runs + items.count; run++)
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

double table_mean(WeightedSample *sample, Table *table) {
    Row *row = table_means_row(sample, table);
    return row->reference + row_mean(sample, row);
}

double table_mean_variance(WeightedSample *sample, Table *table) {
    return row_variance(sample, table_means_row(sample, table));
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

MeanNoise table_noise(WeightedSample *sample, Table *table) {
    table_means_row(sample, table);
    double sd = isnan(table->known_sd) ? likelihood_known_sd(&sample->work->likelihood, table->x) : table->known_sd;
    if (!isnan(sd))
        return (MeanNoise){sd * sd, log(sd)};
    if (!is_built(sample, &table->variances))
        build_noise_rows(sample, table);
    return (MeanNoise){row_mean(sample, &table->variances), row_mean(sample, &table->entropy)};
}

void table_reduce(WeightedSample *sample, Table *table, Mixture *mixture) {
    Workspace *work = sample->work;
    Weights *weights = &sample->weights;
    Runs live = weights_live(weights);
    const Row *row =
        work->likelihood.single && work->likelihood.family->gaussian ? table_means_row(sample, table) : NULL;
    if (!row || isnan(table->known_sd)) {
        for (Sweep sweep = sweep_begin(&work->likelihood, sample->positions, live, table->x); sweep_next(&sweep);)
            reducer_add(work->reducer, &sweep.block, weights->values + sweep.start, 1 / weights->total, mixture);
        reducer_flush(work->reducer, mixture);
        return;
    }
    double means[BLOCK], sds[BLOCK];
    for (size_t i = 0; i < BLOCK; i++)
        sds[i] = table->known_sd;
    ResponseBlock block = {weights->kernels, 0, 2, (Column[]){{means, false}, {sds, true}}, work->likelihood.family};
    for (const Run *run = live.runs; run < live.runs + live.count; run++) {
        for (size_t start = run->start; start < run->start + run->count; start += BLOCK) {
            block.count = smaller(BLOCK, run->start + run->count - start);
            weights->kernels->widen(block.count, row->values + start, means);
            weights->kernels->scale_shift(block.count, means, 1, row->reference, means);
            reducer_add(work->reducer, &block, weights->values + start, 1 / weights->total, mixture);
        }
    }
    reducer_flush(work->reducer, mixture);
}
