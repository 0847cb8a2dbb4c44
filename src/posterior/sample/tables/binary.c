/* The rows of a binary response, which mostly needs only that of its rarer side. */
#include <float.h>
#include <math.h>

#include "posterior/sample/tables/row.h"
#include "stats/entropy.h"

/* A binary response whose rarer side has less chance than this under every item is taken to show the other. */
#define CERTAINTY 1e-9

static bool has_logits(const WeightedSample *sample) {
    return sample->work->likelihood.family->log_odds;
}

static double logit_of(double chance) {
    return log(clamp_chance(chance) / (1 - clamp_chance(chance)));
}

static double side_reference(Range logits, int side) {
    double greatest = side == 1 ? logits.greatest : -logits.least;
    return greatest < 0 ? greatest : 0;
}

static Range exact_logits(WeightedSample *sample, Table *table) {
    const Locations *single = single_locations_of(sample, table);
    Range range = single ? single->range : (Range){0, 0};
    if (!single)
        table_locations(sample, table, &range);
    return has_logits(sample) ? range : (Range){logit_of(range.least), logit_of(range.greatest)};
}

/* Where one side is certain, bounds will do, and no item need be evaluated. */
static const Table *with_logits(WeightedSample *sample, Table *table) {
    const Positions *positions = sample->positions;
    if (sample_holds(sample, table->logits_for, positions->stamp))
        return table;
    table->logits =
        single_certain_logits(sample->work->likelihood.single, &positions->terms, positions->stamp, table->x);
    if (isnan(table->logits.least))
        table->logits = exact_logits(sample, table);
    table->rare_side = table->logits.least + table->logits.greatest < 0;
    table->rare_bound = exp(side_reference(table->logits, table->rare_side));
    table->logits_for = stamp_unless_failed(sample);
    return table;
}

int table_rare_side(WeightedSample *sample, Table *table) {
    return with_logits(sample, table)->rare_side;
}

/* Where logits spread widely, only the chunks that come near the greatest are worth a place in the row. */
static void find_support(const WeightedSample *sample, const float *logits, float sign, float shift, Row *row) {
    if (!row->chunks.starts)
        row->chunks.starts = NEW(uint32_t, sample->weights.count / CHUNK + 1);
    kernels_of(sample)->find_chunks(sample->weights.count, logits, sign, shift - SPARSE_DEPTH, &row->chunks);
    row->sparse = true;
}

/* A grid's rows are read whole when they are quantized. */
static Runs items_to_fill(WeightedSample *sample, const Table *table, const Row *row) {
    return row->sparse && !sample->stands_still ? weights_join(&sample->weights, row->chunks) : items_of(sample, table);
}

static void fill_from_logits(WeightedSample *sample, Table *table, int side, Range range, Row *row) {
    const Kernels *kernels = kernels_of(sample);
    const Locations *single = single_locations_of(sample, table);
    float sign = side == 1 ? 1 : -1, scale = row->reference < TABLE_LOG_FLOOR ? 0 : (float)exp(row->reference);
    const float *logits = single ? single->values : row->values;
    float shift = single ? (float)row->reference : 0;
    if (!single) {
        const double *exact = table_locations(sample, table, &range);
        Runs items = items_of(sample, table);
        for (const Run *run = items.runs; run < items.runs + items.count; run++)
            kernels->narrow(run->count, exact + run->start, sign * row->reference, row->values + run->start);
    }
    if (table->kept && range.greatest - range.least > 2 * SPARSE_DEPTH)
        find_support(sample, logits, sign, shift, row);
    Runs items = items_to_fill(sample, table, row);
    for (const Run *run = items.runs; run < items.runs + items.count; run++)
        kernels->logistic_single(run->count, logits + run->start, sign, shift, scale, row->values + run->start);
}

static void fill_from_chances(WeightedSample *sample, Table *table, int side, Row *row) {
    const Locations *single = single_locations_of(sample, table);
    if (single) {
        /* A power of two scales both terms of 1 - p exactly. */
        double scale = exp2(floor(-row->reference * M_LOG2E));
        row->reference = -log(scale);
        fill_row(sample, table, EACH_COPY, single->values, side == 1 ? scale : -scale, side == 1 ? 0 : scale, row);
        Range range = single->range;
        double middle = (range.least + range.greatest) / 2;
        row->level = range.greatest - range.least <= fmin(FLT_EPSILON, 4e-6 * fmin(middle, 1 - middle));
        row->mean = scale * (side == 1 ? middle : 1 - middle);
        row->mean_square = row->mean * row->mean;
        return;
    }
    const double *chances = table_locations(sample, table, &(Range){0, 0});
    Runs items = items_of(sample, table);
    for (const Run *run = items.runs; run < items.runs + items.count; run++)
        kernels_of(sample)->chance_single(run->count, chances + run->start, side == 0, exp(-row->reference),
                                          row->values + run->start);
}

Row *binary_row(WeightedSample *sample, Table *table, int side) {
    Row *row = &table->outcomes[side];
    if (is_built(sample, row))
        return row;
    with_logits(sample, table);
    Range logits = exact_logits(sample, table);
    if (side == table->rare_side) {
        Range own = side == 1 ? logits : (Range){-logits.greatest, -logits.least};
        table->rare_chances = (Range){1 / (1 + exp(-own.least)), 1 / (1 + exp(-own.greatest))};
        table->end_entropies[0] = binary_entropy(table->rare_chances.least);
        table->end_entropies[1] = binary_entropy(table->rare_chances.greatest);
    }
    begin_row(sample, row, fmax(side_reference(logits, side), has_logits(sample) ? -1e300 : -700));
    if (has_logits(sample))
        fill_from_logits(sample, table, side, logits, row);
    else
        fill_from_chances(sample, table, side, row);
    row->unit = exp(row->reference);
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
    return side == table->rare_side ? rare : 1 - rare;
}

/* The information is the mean divergence of an item's chance p from the predictive's m. That divergence over (p - m)²
 * is convex in p, so it is greatest at an end of their range, and it never passes 1 / (m (1 - m)). */
double table_binary_information_bound(WeightedSample *sample, Table *table) {
    double mean = table_rare_chance(sample, table);
    if (mean < 1e-6 || mean > 1 - 1e-6)
        return binary_entropy(mean);
    double log_yes = log(mean), log_no = log(1 - mean), most = 1 / (mean * (1 - mean)), ratio = 0;
    for (int end = 0; end < 2; end++) {
        double chance = end == 0 ? table->rare_chances.least : table->rare_chances.greatest, gap = chance - mean;
        double divergence = -table->end_entropies[end] - chance * log_yes - (1 - chance) * log_no;
        double own = fabs(gap) > 1e-5 ? divergence / (gap * gap) : most;
        ratio = own > ratio ? own : ratio;
    }
    Row *row = &table->outcomes[table->rare_side];
    double bound = ratio * row->unit * row->unit * row_variance(sample, row);
    double entropy = -mean * log_yes - (1 - mean) * log_no;
    return bound < entropy ? bound : entropy;
}

Row *table_binary_entropy_row(WeightedSample *sample, Table *table) {
    Row *row = &table->entropy;
    if (is_built(sample, row))
        return row;
    const Row *chances = binary_row(sample, table, table_rare_side(sample, table));
    begin_row(sample, row, 0);
    row->sparse = chances->sparse;
    row->chunks = chances->chunks;
    Runs items = items_to_fill(sample, table, row);
    for (const Run *run = items.runs; run < items.runs + items.count; run++)
        kernels_of(sample)->binary_entropy_single(run->count, chances->values + run->start, (float)chances->unit,
                                                  row->values + run->start);
    row->built_for = stamp_unless_failed(sample);
    return row;
}
