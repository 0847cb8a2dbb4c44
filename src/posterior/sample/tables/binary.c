/* The rows of a binary response, which mostly needs only that of its rarer side. */
#include <math.h>

#include "posterior/sample/tables/row.h"

/* A binary response whose rarer side has less chance than this under every item is taken to show the other. */
#define CERTAINTY 1e-9
/* A row can hold a 0 only if its logits spread over more than this. */
#define SPARSE_SPREAD (-TABLE_LOG_FLOOR)

static bool has_logits(const WeightedSample *sample) {
    return sample->work->likelihood.family->log_odds;
}

static double logit_of(double chance) {
    return log(clamp_chance(chance) / (1 - clamp_chance(chance)));
}

static int rare_side_of(const Table *table) {
    return table->logits.least + table->logits.greatest < 0;
}

static double side_reference(const Table *table, int side) {
    double greatest = side == 1 ? table->logits.greatest : -table->logits.least;
    return greatest < 0 ? greatest : 0;
}

static const Table *with_logits(WeightedSample *sample, Table *table) {
    if (sample_holds(sample, table->logits_for, sample->positions->stamp))
        return table;
    const Locations *single = single_locations_of(sample, table);
    Range range = single ? single->range : (Range){0, 0};
    if (!single)
        table_locations(sample, table, &range);
    table->logits = has_logits(sample) ? range : (Range){logit_of(range.least), logit_of(range.greatest)};
    table->rare_bound = exp(side_reference(table, rare_side_of(table)));
    table->logits_for = stamp_unless_failed(sample);
    return table;
}

int table_rare_side(WeightedSample *sample, Table *table) {
    return rare_side_of(with_logits(sample, table));
}

/* A binary response that is nearly certain has rows that are mostly 0. */
static void find_support(const WeightedSample *sample, const Table *table, Row *row) {
    if (!table->kept || table->logits.greatest - table->logits.least < SPARSE_SPREAD)
        return;
    if (!row->chunks.starts)
        row->chunks.starts = NEW(uint32_t, sample->weights.count / CHUNK + 1);
    kernels_of(sample)->find_chunks(sample->weights.count, row->values, &row->chunks);
    row->sparse = true;
}

static void fill_from_logits(WeightedSample *sample, Table *table, int side, Row *row) {
    const Kernels *kernels = kernels_of(sample);
    const Locations *single = single_locations_of(sample, table);
    const double *logits = single ? NULL : table_locations(sample, table, &(Range){0, 0});
    float sign = side == 1 ? 1 : -1, scale = row->reference < TABLE_LOG_FLOOR ? 0 : (float)exp(row->reference);
    Runs span = span_of(sample, table);
    for (const Run *run = span.runs; run < span.runs + span.count; run++) {
        float *out = row->values + run->start;
        if (single) {
            kernels->logistic_single(run->count, single->values + run->start, sign, (float)row->reference, scale, out);
        } else {
            kernels->narrow(run->count, logits + run->start, sign * row->reference, out);
            kernels->logistic_single(run->count, out, sign, 0, scale, out);
        }
    }
}

static void fill_from_chances(WeightedSample *sample, Table *table, int side, Row *row) {
    const Locations *single = single_locations_of(sample, table);
    if (single) {
        /* A power of two scales both terms of 1 - p exactly. */
        double scale = exp2(floor(-row->reference * M_LOG2E));
        row->reference = -log(scale);
        fill_row(sample, table, EACH_COPY, single->values, side == 1 ? scale : -scale, side == 1 ? 0 : scale, row);
        return;
    }
    const double *chances = table_locations(sample, table, &(Range){0, 0});
    Runs span = span_of(sample, table);
    for (const Run *run = span.runs; run < span.runs + span.count; run++)
        kernels_of(sample)->chance_single(run->count, chances + run->start, side == 0, exp(-row->reference),
                                          row->values + run->start);
}

Row *binary_row(WeightedSample *sample, Table *table, int side) {
    Row *row = &table->outcomes[side];
    if (is_built(sample, row))
        return row;
    begin_row(sample, row, fmax(side_reference(with_logits(sample, table), side), has_logits(sample) ? -1e300 : -700));
    if (has_logits(sample))
        fill_from_logits(sample, table, side, row);
    else
        fill_from_chances(sample, table, side, row);
    row->unit = exp(row->reference);
    find_support(sample, table, row);
    row->built_for = stamp_unless_failed(sample);
    return row;
}

double table_rare_chance_bound(WeightedSample *sample, Table *table) {
    return with_logits(sample, table)->rare_bound;
}

double table_rare_chance(WeightedSample *sample, Table *table) {
    Row *row = binary_row(sample, table, table_rare_side(sample, table));
    double chance = row->unit * row_mean(sample, row);
    return chance < 1 ? chance : 1;
}

double binary_chance(WeightedSample *sample, Table *table, int side) {
    double rare = table_rare_chance_bound(sample, table) < CERTAINTY ? 0 : table_rare_chance(sample, table);
    return side == rare_side_of(table) ? rare : 1 - rare;
}

Row *table_binary_entropy_row(WeightedSample *sample, Table *table) {
    Row *row = &table->entropy;
    if (is_built(sample, row))
        return row;
    const Row *chances = binary_row(sample, table, table_rare_side(sample, table));
    begin_row(sample, row, 0);
    Runs span = span_of(sample, table);
    for (const Run *run = span.runs; run < span.runs + span.count; run++)
        kernels_of(sample)->binary_entropy_single(run->count, chances->values + run->start, (float)chances->unit,
                                                  row->values + run->start);
    find_support(sample, table, row);
    row->built_for = stamp_unless_failed(sample);
    return row;
}
