/* What the files of this folder share: building a row, and its weighted mean. */
#pragma once

#include "posterior/sample/tables/tables.h"

static inline const Kernels *kernels_of(const WeightedSample *sample) {
    return sample->weights.kernels;
}

static inline Runs items_of(WeightedSample *sample, const Table *table) {
    return table->kept ? weights_everything(&sample->weights) : weights_live(&sample->weights);
}

static inline Sweep sweep_table(WeightedSample *sample, const Table *table) {
    return sweep_begin(&sample->work->likelihood, sample->positions, items_of(sample, table), table->x);
}

/* NULL if single precision will not do. */
static inline const Locations *single_locations_of(WeightedSample *sample, const Table *table) {
    return single_locations(sample->work->likelihood.single, &sample->positions->terms, sample->positions->stamp,
                            items_of(sample, table), table->x);
}

static inline bool is_built(const WeightedSample *sample, const Row *row) {
    return sample_holds(sample, row->built_for, sample->positions->stamp);
}

static inline void begin_row(const WeightedSample *sample, Row *row, double reference) {
    if (!row->values)
        row->values = NEW(float, sample->weights.count);
    row->reference = reference;
    row->mean_for = NO_KEY;
    row->sparse = row->level = false;
}

/* A row that met an invalid model must meet it again in the next experiment, which a grid's stamp would prevent. */
static inline CacheKey stamp_unless_failed(const WeightedSample *sample) {
    return failed(sample->posterior.setup->failure) ? NO_KEY : sample->positions->stamp;
}

/* row = the operation on scale × values + shift, over the table's items. */
static inline void fill_row(WeightedSample *sample, const Table *table, Elementwise operation, const float *values,
                            double scale, double shift, Row *row) {
    Runs items = items_of(sample, table);
    for (const Run *run = items.runs; run < items.runs + items.count; run++) {
        Operand operand = {values + run->start, scale, shift};
        kernels_of(sample)->singles[operation](run->count, (Operand[]){operand, operand, operand},
                                               row->values + run->start);
    }
}

static inline double row_mean(const WeightedSample *sample, Row *row) {
    if (!row->level && !sample_holds(sample, row->mean_for, sample->version)) {
        const Weights *weights = &sample->weights;
        bool live_is_less = sample->stands_still && weights->live.count < row->chunks.count;
        Chunks chunks = row->sparse && !live_is_less ? row->chunks : weights->live;
        Sums sums = weights->kernels->moments_single(weights_in(weights, chunks), row->values);
        row->mean = sums.values / weights->total;
        row->mean_square = sums.squares / weights->total;
        row->mean_for = sample->version;
    }
    return row->mean;
}

/* It errs upward by more than single precision can have lost. */
static inline double row_variance(const WeightedSample *sample, Row *row) {
    double mean = row_mean(sample, row);
    return row->mean_square * (1 + 4e-6) - mean * mean;
}

/* The location of each item's response in double precision, and their range. It lasts until it is next asked for. */
const double *table_locations(WeightedSample *sample, Table *table, Range *range);

/* The row of one side of a binary response, scaled by its reference. */
Row *binary_row(WeightedSample *sample, Table *table, int side);
double binary_chance(WeightedSample *sample, Table *table, int side);

/* For particles. */
double binomial_chance(WeightedSample *sample, Table *table, int successes);
double binomial_mean_entropy(WeightedSample *sample, Table *table);

Row *table_means_row(WeightedSample *sample, Table *table);
