/* Rows of the chances of listed outcomes, and of their entropy. A coin needs only its rarer side. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "posterior/table_row.h"

/* A coin whose rarer side has less chance than this under every item is taken to show the other. */
#define CERTAINTY 1e-9

/* A coin that is nearly certain has rows that are mostly 0. */
static void find_support(const Cloud *cloud, const Table *table, Row *row) {
    if (!table->kept)
        return;
    if (!row->grains.starts)
        row->grains.starts = NEW(uint32_t, cloud->weights.count / GRAIN + 1);
    kernels_of(cloud)->find_grains(cloud->weights.count, row->values, &row->grains);
    row->sparse = true;
}

static FamilyKind family_kind(const Cloud *cloud) {
    return cloud->work->likelihood.family->kind;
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

static void find_locations(Cloud *cloud, Table *table) {
    Workspace *work = cloud->work;
    bool chances = family_kind(cloud) == FAMILY_BERNOULLI;
    Range all = {INFINITY, -INFINITY}, safe = chances ? (Range){0, 1} : (Range){-DBL_MAX, DBL_MAX};
    Sweep sweep = sweep_table(cloud, table);
    for (sweep.unchecked = true; sweep_next(&sweep);) {
        const double *found = sweep.block.arguments[0].values;
        Range range = kernels_of(cloud)->range(sweep.block.count, found);
        if (!(range.least >= safe.least && range.greatest <= safe.greatest) && !sweep_check(&sweep))
            break;
        all = range_union(all, range);
        memcpy(work->terms + sweep.start, found, sweep.block.count * sizeof *found);
    }
    table->locations = chances ? (Range){logit_of(all.least), logit_of(all.greatest)} : all;
    table->rare_bound = exp(side_reference(table, rare_side_of(table)));
    table->locations_stamp = stamp_unless_failed(cloud);
    work->locations_owner = table;
}

const double *table_locations(Cloud *cloud, Table *table) {
    if (cloud->work->locations_owner != table || table->locations_stamp != cloud->positions->stamp)
        find_locations(cloud, table);
    return cloud->work->terms;
}

static const Table *located(Cloud *cloud, Table *table) {
    if (table->locations_stamp != cloud->positions->stamp)
        find_locations(cloud, table);
    return table;
}

int table_rare_side(Cloud *cloud, Table *table) {
    return rare_side_of(located(cloud, table));
}

static void build_coin_row(Cloud *cloud, Table *table, int side) {
    const Kernels *kernels = kernels_of(cloud);
    const double *locations = table_locations(cloud, table);
    bool chances = family_kind(cloud) == FAMILY_BERNOULLI;
    Row *row = &table->outcomes[side];
    begin_row(cloud, row, fmax(side_reference(table, side), chances ? -700 : -1e300));
    Span span = span_of(cloud, table);
    for (const Run *run = span.runs; run < span.runs + span.count; run++) {
        if (chances)
            kernels->chance_single(run->count, locations + run->start, side == 0, exp(-row->reference),
                                   row->values + run->start);
        else
            kernels->logistic_single(run->count, locations + run->start, side == 1 ? 1 : -1, row->reference,
                                     row->values + run->start);
    }
    find_support(cloud, table, row);
    row->stamp = stamp_unless_failed(cloud);
}

static void build_listed_rows(Cloud *cloud, Table *table) {
    Workspace *work = cloud->work;
    for (int k = 0; k < table->listed; k++)
        begin_row(cloud, &table->outcomes[k], 0);
    for (Sweep sweep = sweep_table(cloud, table); sweep_next(&sweep);) {
        work->likelihood.family->block_probabilities(&sweep.block, work->chances);
        /* The shift keeps every entry out of the subnormal range. */
        for (size_t k = 0; k < (size_t)table->listed; k++)
            kernels_of(cloud)->narrow(sweep.block.count, work->chances + k * BLOCK, -TABLE_FLOOR / 2,
                                      table->outcomes[k].values + sweep.start);
    }
    for (int k = 0; k < table->listed; k++)
        table->outcomes[k].stamp = stamp_unless_failed(cloud);
}

Row *table_listed_row(Cloud *cloud, Table *table, int outcome) {
    Row *row = &table->outcomes[outcome];
    if (!is_built(cloud, row) && cloud_is_coin(cloud))
        build_coin_row(cloud, table, outcome);
    else if (!is_built(cloud, row))
        build_listed_rows(cloud, table);
    return row;
}

double table_rare_chance_bound(Cloud *cloud, Table *table) {
    return located(cloud, table)->rare_bound;
}

double table_rare_chance(Cloud *cloud, Table *table) {
    Row *row = table_listed_row(cloud, table, table_rare_side(cloud, table));
    double chance = table->rare_bound * row_mean(cloud, row);
    return chance < 1 ? chance : 1;
}

double table_chance(Cloud *cloud, Table *table, int outcome) {
    if (!cloud_is_coin(cloud))
        return row_mean(cloud, table_listed_row(cloud, table, outcome));
    double rare = table_rare_chance_bound(cloud, table) < CERTAINTY ? 0 : table_rare_chance(cloud, table);
    return outcome == rare_side_of(table) ? rare : 1 - rare;
}

static void build_entropy_row(Cloud *cloud, Table *table) {
    const Kernels *kernels = kernels_of(cloud);
    const Row *first = table_listed_row(cloud, table, cloud_is_coin(cloud) ? table_rare_side(cloud, table) : 0);
    begin_row(cloud, &table->entropy, 0);
    Span span = span_of(cloud, table);
    for (const Run *run = span.runs; run < span.runs + span.count; run++) {
        float *out = table->entropy.values + run->start;
        if (cloud_is_coin(cloud)) {
            kernels->coin_entropy_single(run->count, first->values + run->start, (float)exp(first->reference), out);
            continue;
        }
        memset(out, 0, run->count * sizeof *out);
        for (int k = 0; k < table->listed; k++)
            kernels->add_entropy_single(run->count, table->outcomes[k].values + run->start, out);
    }
    if (cloud_is_coin(cloud))
        find_support(cloud, table, &table->entropy);
    table->entropy.stamp = stamp_unless_failed(cloud);
}

Row *table_entropy_row(Cloud *cloud, Table *table) {
    if (!is_built(cloud, &table->entropy))
        build_entropy_row(cloud, table);
    return &table->entropy;
}

double table_mean_entropy(Cloud *cloud, Table *table) {
    return row_mean(cloud, table_entropy_row(cloud, table));
}
