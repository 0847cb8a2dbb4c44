/* Rows of the chances of listed outcomes, and of their entropy. A binary response needs only its rarer side. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "posterior/sample/tables/row.h"

/* A binary response whose rarer side has less chance than this under every item is taken to show the other. */
#define CERTAINTY 1e-9

/* A binary response that is nearly certain has rows that are mostly 0. */
static void find_support(const WeightedSample *sample, const Table *table, Row *row) {
    if (!table->kept)
        return;
    if (!row->chunks.starts)
        row->chunks.starts = NEW(uint32_t, sample->weights.count / CHUNK + 1);
    kernels_of(sample)->find_chunks(sample->weights.count, row->values, &row->chunks);
    row->sparse = true;
}

static const Family *family_kind(const WeightedSample *sample) {
    return sample->work->likelihood.family;
}

static double logit_of(double chance) {
    return log(clamp_chance(chance) / (1 - clamp_chance(chance)));
}

static int rare_side_of(const Table *table) {
    return table->locations.least + table->locations.greatest < 0;
}

static double side_reference(const Table *table, int side) {
    double greatest = side == 1 ? table->locations.greatest : -table->locations.least;
    return greatest < 0 ? greatest : 0;
}

static void find_locations(WeightedSample *sample, Table *table) {
    Workspace *work = sample->work;
    bool chances = !family_kind(sample)->log_odds;
    Range all = {INFINITY, -INFINITY}, safe = chances ? (Range){0, 1} : (Range){-DBL_MAX, DBL_MAX};
    Sweep sweep = sweep_table(sample, table);
    for (sweep.unchecked = true; sweep_next(&sweep);) {
        const double *found = sweep.block.arguments[0].values;
        Range range = kernels_of(sample)->range(sweep.block.count, found);
        if (!(range.least >= safe.least && range.greatest <= safe.greatest) && !sweep_check(&sweep))
            break;
        all = range_union(all, range);
        memcpy(work->terms + sweep.start, found, sweep.block.count * sizeof *found);
    }
    table->locations = chances ? (Range){logit_of(all.least), logit_of(all.greatest)} : all;
    table->rare_bound = exp(side_reference(table, rare_side_of(table)));
    table->locations_stamp = stamp_unless_failed(sample);
    work->locations_owner = table;
}

const double *table_locations(WeightedSample *sample, Table *table) {
    if (sample->work->locations_owner != table || table->locations_stamp != sample->positions->stamp)
        find_locations(sample, table);
    return sample->work->terms;
}

static const Table *located(WeightedSample *sample, Table *table) {
    if (table->locations_stamp != sample->positions->stamp)
        find_locations(sample, table);
    return table;
}

int table_rare_side(WeightedSample *sample, Table *table) {
    return rare_side_of(located(sample, table));
}

static float table_scale(double reference) {
    return reference < TABLE_LOG_FLOOR ? 0 : (float)exp(reference);
}

static void build_binary_row(WeightedSample *sample, Table *table, int side) {
    const Kernels *kernels = kernels_of(sample);
    const double *locations = table_locations(sample, table);
    bool chances = !family_kind(sample)->log_odds;
    Row *row = &table->outcomes[side];
    begin_row(sample, row, fmax(side_reference(table, side), chances ? -700 : -1e300));
    Runs span = span_of(sample, table);
    for (const Run *run = span.runs; run < span.runs + span.count; run++) {
        float *out = row->values + run->start, sign = side == 1 ? 1 : -1;
        if (chances) {
            kernels->chance_single(run->count, locations + run->start, side == 0, exp(-row->reference), out);
            continue;
        }
        kernels->narrow(run->count, locations + run->start, sign * row->reference, out);
        kernels->logistic_single(run->count, out, sign, 0, table_scale(row->reference), out);
    }
    find_support(sample, table, row);
    row->stamp = stamp_unless_failed(sample);
}

static void build_listed_rows(WeightedSample *sample, Table *table) {
    Workspace *work = sample->work;
    for (int k = 0; k < table->listed; k++)
        begin_row(sample, &table->outcomes[k], 0);
    for (Sweep sweep = sweep_table(sample, table); sweep_next(&sweep);) {
        work->likelihood.family->block_probabilities(&sweep.block, work->chances);
        /* The shift keeps every entry out of the subnormal range. */
        for (size_t k = 0; k < (size_t)table->listed; k++)
            kernels_of(sample)->narrow(sweep.block.count, work->chances + k * BLOCK, -TABLE_FLOOR / 2,
                                       table->outcomes[k].values + sweep.start);
    }
    for (int k = 0; k < table->listed; k++)
        table->outcomes[k].stamp = stamp_unless_failed(sample);
}

Row *table_listed_row(WeightedSample *sample, Table *table, int outcome) {
    Row *row = &table->outcomes[outcome];
    if (!is_built(sample, row) && sample_is_binary(sample))
        build_binary_row(sample, table, outcome);
    else if (!is_built(sample, row))
        build_listed_rows(sample, table);
    return row;
}

double table_rare_chance_bound(WeightedSample *sample, Table *table) {
    return located(sample, table)->rare_bound;
}

double table_rare_chance(WeightedSample *sample, Table *table) {
    Row *row = table_listed_row(sample, table, table_rare_side(sample, table));
    double chance = table->rare_bound * row_mean(sample, row);
    return chance < 1 ? chance : 1;
}

double table_chance(WeightedSample *sample, Table *table, int outcome) {
    if (!sample_is_binary(sample))
        return row_mean(sample, table_listed_row(sample, table, outcome));
    double rare = table_rare_chance_bound(sample, table) < CERTAINTY ? 0 : table_rare_chance(sample, table);
    return outcome == rare_side_of(table) ? rare : 1 - rare;
}

static void build_entropy_row(WeightedSample *sample, Table *table) {
    const Kernels *kernels = kernels_of(sample);
    const Row *first = table_listed_row(sample, table, sample_is_binary(sample) ? table_rare_side(sample, table) : 0);
    begin_row(sample, &table->entropy, 0);
    Runs span = span_of(sample, table);
    for (const Run *run = span.runs; run < span.runs + span.count; run++) {
        float *out = table->entropy.values + run->start;
        if (sample_is_binary(sample)) {
            kernels->binary_entropy_single(run->count, first->values + run->start, (float)exp(first->reference), out);
            continue;
        }
        memset(out, 0, run->count * sizeof *out);
        for (int k = 0; k < table->listed; k++)
            kernels->add_entropy_single(run->count, table->outcomes[k].values + run->start, out);
    }
    if (sample_is_binary(sample))
        find_support(sample, table, &table->entropy);
    table->entropy.stamp = stamp_unless_failed(sample);
}

Row *table_entropy_row(WeightedSample *sample, Table *table) {
    if (!is_built(sample, &table->entropy))
        build_entropy_row(sample, table);
    return &table->entropy;
}

double table_mean_entropy(WeightedSample *sample, Table *table) {
    return row_mean(sample, table_entropy_row(sample, table));
}
