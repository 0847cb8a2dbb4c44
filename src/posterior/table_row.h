/* What the table_*.c files share: building a row, and its weighted mean. */
#pragma once

#include "posterior/tables.h"

static inline const Kernels *kernels_of(const Cloud *cloud) {
    return cloud->weights.kernels;
}

static inline Span span_of(Cloud *cloud, const Table *table) {
    return table->kept ? weights_everything(&cloud->weights) : weights_live(&cloud->weights);
}

static inline Sweep sweep_table(Cloud *cloud, const Table *table) {
    return sweep_begin(&cloud->work->likelihood, cloud->positions, span_of(cloud, table), table->x);
}

static inline bool is_built(const Cloud *cloud, const Row *row) {
    return row->stamp == cloud->positions->stamp;
}

static inline void begin_row(const Cloud *cloud, Row *row, double reference) {
    if (!row->values)
        row->values = NEW(float, cloud->weights.count);
    row->reference = reference;
    row->version = 0;
    row->sparse = false;
}

/* A row that met an invalid model must meet it again in the next experiment, which a grid's stamp would prevent. */
static inline uint64_t stamp_unless_failed(const Cloud *cloud) {
    return failed(cloud->posterior.scene->failure) ? 0 : cloud->positions->stamp;
}

static inline double row_mean(const Cloud *cloud, Row *row) {
    if (row->version != cloud->version) {
        const Weights *weights = &cloud->weights;
        Grains grains = row->sparse && row->grains.count < weights->live.count ? row->grains : weights->live;
        row->mean = kernels_of(cloud)->weighted_single(weights_in(weights, grains), row->values) / weights->total;
        row->version = cloud->version;
    }
    return row->mean;
}

/* The first argument of each item's response. It lasts until another table's are asked for. */
const double *table_locations(Cloud *cloud, Table *table);
Row *table_listed_row(Cloud *cloud, Table *table, int outcome);
