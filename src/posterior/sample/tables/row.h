/* What the table_*.c files share: building a row, and its weighted mean. */
#pragma once

#include "posterior/sample/tables/tables.h"

static inline const Kernels *kernels_of(const WeightedSample *sample) {
    return sample->weights.kernels;
}

static inline Runs span_of(WeightedSample *sample, const Table *table) {
    return table->kept ? weights_everything(&sample->weights) : weights_live(&sample->weights);
}

static inline Sweep sweep_table(WeightedSample *sample, const Table *table) {
    return sweep_begin(&sample->work->likelihood, sample->positions, span_of(sample, table), table->x);
}

static inline bool is_built(const WeightedSample *sample, const Row *row) {
    return row->stamp == sample->positions->stamp;
}

static inline void begin_row(const WeightedSample *sample, Row *row, double reference) {
    if (!row->values)
        row->values = NEW(float, sample->weights.count);
    row->reference = reference;
    row->version = 0;
    row->sparse = false;
}

/* A row that met an invalid model must meet it again in the next experiment, which a grid's stamp would prevent. */
static inline uint64_t stamp_unless_failed(const WeightedSample *sample) {
    return failed(sample->posterior.setup->failure) ? 0 : sample->positions->stamp;
}

static inline double row_mean(const WeightedSample *sample, Row *row) {
    if (row->version != sample->version) {
        const Weights *weights = &sample->weights;
        Chunks chunks = row->sparse && row->chunks.count < weights->live.count ? row->chunks : weights->live;
        row->mean = kernels_of(sample)->weighted_single(weights_in(weights, chunks), row->values) / weights->total;
        row->version = sample->version;
    }
    return row->mean;
}

/* The first argument of each item's response. It lasts until another table's are asked for. */
const double *table_locations(WeightedSample *sample, Table *table);
Row *table_listed_row(WeightedSample *sample, Table *table, int outcome);
