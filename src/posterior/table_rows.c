/* Building a table's rows, and reading a predictive from them. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "posterior/tables.h"

/* A coin whose rarer side has less chance than this under every item is taken to show the other. */
#define CERTAINTY 1e-9
/* A tail keeps the terms within this many nats of its greatest, and is trusted while they pass the rest by the margin.
 */
#define TAIL_DEPTH 34
#define TAIL_MARGIN 11

static const Kernels *kernels_of(const Cloud *cloud) {
    return cloud->weights.kernels;
}

static Span span_of(Cloud *cloud, const Table *table) {
    return table->kept ? weights_everything(&cloud->weights) : weights_live(&cloud->weights);
}

static Sweep sweep_table(Cloud *cloud, const Table *table) {
    return sweep_begin(&cloud->work->likelihood, cloud->positions, span_of(cloud, table), table->x);
}

static bool is_built(const Cloud *cloud, const Row *row) {
    return row->stamp == cloud->positions->stamp;
}

static void begin_row(const Cloud *cloud, Row *row, double reference) {
    if (!row->values)
        row->values = NEW(float, cloud->weights.count);
    row->reference = reference;
    row->version = 0;
    row->sparse = false;
}

/* A coin that is nearly certain has rows that are mostly 0. */
static void find_support(const Cloud *cloud, const Table *table, Row *row) {
    if (!table->kept)
        return;
    if (!row->grains.starts)
        row->grains.starts = NEW(uint32_t, cloud->weights.count / GRAIN + 1);
    kernels_of(cloud)->find_grains(cloud->weights.count, row->values, &row->grains);
    row->sparse = true;
}

/* A row that met an invalid model must meet it again in the next experiment, which a grid's stamp would prevent. */
static uint64_t stamp_unless_failed(const Cloud *cloud) {
    return failed(cloud->posterior.scene->failure) ? 0 : cloud->positions->stamp;
}

static double row_mean(const Cloud *cloud, Row *row) {
    if (row->version != cloud->version) {
        const Weights *weights = &cloud->weights;
        Grains grains = row->sparse && row->grains.count < weights->live.count ? row->grains : weights->live;
        row->mean = kernels_of(cloud)->weighted_single(weights_in(weights, grains), row->values) / weights->total;
        row->version = cloud->version;
    }
    return row->mean;
}

static FamilyKind family_kind(const Cloud *cloud) {
    return cloud->work->likelihood.family->kind;
}

static double logit_of(double chance) {
    return log(clamp_chance(chance) / (1 - clamp_chance(chance)));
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
    table->locations_stamp = stamp_unless_failed(cloud);
    work->locations_owner = table;
}

/* The first argument of each item's response. */
static const double *locations_of(Cloud *cloud, Table *table) {
    if (cloud->work->locations_owner != table || table->locations_stamp != cloud->positions->stamp)
        find_locations(cloud, table);
    return cloud->work->terms;
}

int table_rare_side(Cloud *cloud, Table *table) {
    if (table->locations_stamp != cloud->positions->stamp)
        find_locations(cloud, table);
    return table->locations.least + table->locations.greatest < 0;
}

static double side_reference(const Table *table, int side) {
    double greatest = side == 1 ? table->locations.greatest : -table->locations.least;
    return greatest < 0 ? greatest : 0;
}

static void build_coin_row(Cloud *cloud, Table *table, int side) {
    const Kernels *kernels = kernels_of(cloud);
    const double *locations = locations_of(cloud, table);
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

static Row *listed_row(Cloud *cloud, Table *table, int outcome) {
    Row *row = &table->outcomes[outcome];
    if (!is_built(cloud, row) && cloud_is_coin(cloud))
        build_coin_row(cloud, table, outcome);
    else if (!is_built(cloud, row))
        build_listed_rows(cloud, table);
    return row;
}

/* For a normal response whose sd is the same for all items, one evaluation of the means serves every y. */
static void build_bell_row(Cloud *cloud, Table *table, double y, double sd, Row *row) {
    const double *means = locations_of(cloud, table);
    double scale = -0.5 / (sd * sd), gap = fmax(fmax(table->locations.least - y, y - table->locations.greatest), 0);
    double shift = fmax(scale * gap * gap, -1e300), at_peak[] = {0, sd};
    begin_row(cloud, row, shift + family_of(FAMILY_NORMAL)->log_density((Response){NULL, 2, at_peak}, 0));
    Span span = span_of(cloud, table);
    for (const Run *run = span.runs; run < span.runs + span.count; run++)
        kernels_of(cloud)->bell_single(run->count, means + run->start, y, scale, shift, row->values + run->start);
}

static void build_density_row(Cloud *cloud, Table *table, double y, Row *row) {
    Span span = span_of(cloud, table);
    double *logs = cloud->work->densities;
    Range range = likelihood_log_densities(&cloud->work->likelihood, cloud->positions, span, table->x, y, logs);
    begin_row(cloud, row, fmax(range.greatest, -1e300));
    for (const Run *run = span.runs; run < span.runs + span.count; run++)
        kernels_of(cloud)->exp_single(run->count, logs + run->start, row->reference, row->values + run->start);
}

static Row *density_row(Cloud *cloud, Table *table, size_t position, double y) {
    Row *row = &table->outcomes[table->kept ? position : 0];
    if (!table->kept)
        row->stamp = row->tail.epoch = 0;
    if (is_built(cloud, row))
        return row;
    double sd = likelihood_known_sd(&cloud->work->likelihood, table->x);
    if (sd > 1e-150 && sd < 1e150)
        build_bell_row(cloud, table, y, sd, row);
    else
        build_density_row(cloud, table, y, row);
    row->stamp = stamp_unless_failed(cloud);
    return row;
}

double table_rare_chance_bound(Cloud *cloud, Table *table) {
    int side = table_rare_side(cloud, table);
    double reference = side_reference(table, side);
    return reference == 0 ? 1 : exp(reference);
}

double table_rare_chance(Cloud *cloud, Table *table) {
    Row *row = listed_row(cloud, table, table_rare_side(cloud, table));
    return fmin((row->reference == 0 ? 1 : exp(row->reference)) * row_mean(cloud, row), 1);
}

double table_chance(Cloud *cloud, Table *table, int outcome) {
    if (!cloud_is_coin(cloud))
        return row_mean(cloud, listed_row(cloud, table, outcome));
    double rare = table_rare_chance_bound(cloud, table) < CERTAINTY ? 0 : table_rare_chance(cloud, table);
    return outcome == table_rare_side(cloud, table) ? rare : 1 - rare;
}

static void build_entropy_row(Cloud *cloud, Table *table) {
    const Kernels *kernels = kernels_of(cloud);
    const Row *first = listed_row(cloud, table, cloud_is_coin(cloud) ? table_rare_side(cloud, table) : 0);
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

static void build_tail(Cloud *cloud, const Table *table, double y, Tail *tail) {
    Workspace *work = cloud->work;
    const Weights *weights = &cloud->weights;
    likelihood_log_densities(&work->likelihood, cloud->positions, weights_everything(weights), table->x, y,
                             work->densities);
    work->locations_owner = NULL;
    weights->kernels->add(weights->count, work->densities, weights->logs, work->terms);
    double least_kept = weights->kernels->range(weights->count, work->terms).greatest - TAIL_DEPTH;
    tail->count = 0;
    for (size_t i = 0; i < weights->count; i++) {
        if (!(work->terms[i] >= least_kept && work->terms[i] > -INFINITY))
            continue;
        if (tail->count == tail->capacity)
            tail->items = reserve(tail->items, &tail->capacity, tail->count + 1, sizeof *tail->items);
        tail->items[tail->count++] = (struct TailItem){work->densities[i], i};
    }
    tail->log_rest = least_kept + log((double)weights->count) - cloud->ceiling;
    tail->epoch = cloud->epoch;
}

static double sum_tail(Cloud *cloud, const Tail *tail) {
    const Kernels *kernels = kernels_of(cloud);
    double *terms = cloud->work->densities, sum = 0;
    float scaled[BLOCK];
    for (size_t k = 0; k < tail->count; k++)
        terms[k] = tail->items[k].log_density + cloud->weights.logs[tail->items[k].item];
    double peak = kernels->range(tail->count, terms).greatest;
    for (size_t start = 0; isfinite(peak) && start < tail->count; start += BLOCK) {
        size_t count = smaller(BLOCK, tail->count - start);
        /* The square of a half power sums with the kernel that is already there. */
        kernels->scale_shift(count, terms + start, 0.5, 0, terms + start);
        kernels->exp_single(count, terms + start, peak / 2, scaled);
        sum += kernels->dot_single(count, scaled, scaled);
    }
    return isfinite(peak) ? peak + log(sum) : peak;
}

static double tail_log_predictive(Cloud *cloud, const Table *table, double y, Tail *tail) {
    double sum = tail->epoch == cloud->epoch ? sum_tail(cloud, tail) : NAN;
    if (!(sum >= tail->log_rest + cloud->ceiling + TAIL_MARGIN)) {
        build_tail(cloud, table, y, tail);
        sum = sum_tail(cloud, tail);
    }
    return sum - cloud->weights.log_total;
}

double table_log_predictive(Cloud *cloud, Table *table, size_t position, double y, double importance) {
    if (table->listed > 0 && y >= table->listed)
        return -INFINITY;
    if (cloud_is_coin(cloud) && (int)y != table_rare_side(cloud, table)) {
        double rare = table_chance(cloud, table, 1 - (int)y);
        if (rare < 0.99)
            return rare == 0 ? 0 : log1p(-rare);
    }
    Row *row = table->listed > 0 ? listed_row(cloud, table, (int)y) : density_row(cloud, table, position, y);
    double mean = row_mean(cloud, row);
    if (mean > 1e5 * (importance * cloud->weights.dropped + TABLE_FLOOR))
        return row->reference + log(mean);
    return tail_log_predictive(cloud, table, y, &row->tail);
}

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
