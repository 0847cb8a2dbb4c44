#include "posterior/sample/tables/binary.h"

#include <math.h>

#include "stats/entropy.h"

/* A response whose rarer side has less chance than this under every item is taken to show the other. */
#define CERTAINTY 1e-9
/* Past this chance of the rarer side, 1 - chance has lost too many digits, and the other side gets its own row. */
#define LARGEST_COMPLEMENTED 0.99
/* A row leaves out the chunks whose logits are this far below the greatest, and so at most this share of its unit. */
#define SUPPORT_DEPTH 30
#define SUPPORT_FLOOR 1e-13

enum { ENTROPY = 2, ROW_COUNT };

static size_t row_count(int listed) {
    (void)listed;
    return ROW_COUNT;
}

static void release(Tables *tables, Table *table) {
    buffer_free(tables, &((BinaryTable *)table)->log_chances[0]);
    buffer_free(tables, &((BinaryTable *)table)->log_chances[1]);
}

static double logit_of(double chance) {
    return log(clamp_chance(chance) / (1 - clamp_chance(chance)));
}

static Range logits_of(const WeightedSample *sample, LastArguments last) {
    Range range = last.range;
    return family_of(sample)->log_odds ? range : (Range){logit_of(range.least), logit_of(range.greatest)};
}

static Range of_side(Range logits, int side) {
    return side == 1 ? logits : (Range){-logits.greatest, -logits.least};
}

/* A grid's rows are read whole when they are quantized. */
static Runs items_to_fill(WeightedSample *sample, const Table *table, const Row *row) {
    return row->support.count > 0 && !sample->stands_still ? weights_join(&sample->weights, row->support)
                                                           : items_of(sample, table);
}

static void fill_from_logits(WeightedSample *sample, BinaryTable *binary, int side, LastArguments last) {
    const Table *table = &binary->table;
    Row *row = &table->rows[side];
    float sign = side == 1 ? 1 : -1, scale = row->reference < TABLE_LOG_FLOOR ? 0 : (float)exp(row->reference);
    const float *logits = last.singles ? last.singles : row->values;
    float shift = last.singles ? (float)row->reference : 0;
    if (last.doubles)
        row_narrow(sample, table, last.doubles, sign * row->reference, row);
    if (table->whole && last.range.greatest - last.range.least > 2 * SUPPORT_DEPTH) {
        if (!row->support.starts)
            row->support.starts = NEW(uint32_t, sample->weights.count / CHUNK + 1);
        kernels_of(sample)->weights.find_chunks(sample->weights.count, logits, sign, shift - SUPPORT_DEPTH,
                                                &row->support);
    }
    Runs items = items_to_fill(sample, table, row);
    for (const Run *run = items.runs; run < items.runs + items.count; run++)
        kernels_of(sample)->rows.logistic_single(run->count, logits + run->start, sign, shift, scale,
                                                 row->values + run->start);
}

static void fill_from_chances(WeightedSample *sample, const Table *table, int side, LastArguments last) {
    Row *row = &table->rows[side];
    /* A power of two scales both terms of 1 - p exactly. */
    double scale = exp2(floor(-fmax(row->reference, -700) * M_LOG2E));
    row->reference = -log(scale);
    if (last.singles) {
        row_fill(sample, table, EACH_COPY, last.singles, side == 1 ? scale : -scale, side == 1 ? 0 : scale, row);
        return;
    }
    Runs items = items_of(sample, table);
    for (const Run *run = items.runs; run < items.runs + items.count; run++)
        kernels_of(sample)->rows.chance_single(run->count, last.doubles + run->start, side == 0, scale,
                                               row->values + run->start);
}

static void fill_side(WeightedSample *sample, BinaryTable *binary, int side, LastArguments last) {
    Row *row = &binary->table.rows[side];
    row_begin(sample, row, fmax(fmin(of_side(logits_of(sample, last), side).greatest, 0), -1e300));
    if (family_of(sample)->log_odds)
        fill_from_logits(sample, binary, side, last);
    else
        fill_from_chances(sample, &binary->table, side, last);
    binary->units[side] = exp(row->reference);
    row->built_for = key_unless_failed(sample, &binary->table);
}

/* Finds the rarer side, and its row unless that side is out of the question. */
static BinaryTable *surveyed(WeightedSample *sample, Table *table) {
    BinaryTable *binary = (BinaryTable *)table;
    if (is_current(sample, table, binary->surveyed_for))
        return binary;
    /* Steep curves leave most answers certain, which bounds can show without the items. */
    const Positions *positions = sample->positions;
    SingleModel *single = family_of(sample)->log_odds ? sample->work->likelihood.single : NULL;
    binary->logits = single_bound(single, &positions->terms, positions->stamp, table->x);
    LastArguments last = {0};
    if (!logits_foresee(binary->logits, 0, 0)) {
        last = last_arguments(sample, table);
        binary->logits = logits_of(sample, last);
    }
    binary->rare_side = binary->logits.least + binary->logits.greatest < 0;
    Range own = of_side(binary->logits, binary->rare_side);
    binary->rare_chances = (Range){1 / (1 + exp(-own.least)), 1 / (1 + exp(-own.greatest))};
    binary->end_entropies[0] = binary_entropy(binary->rare_chances.least);
    binary->end_entropies[1] = binary_entropy(binary->rare_chances.greatest);
    if (binary->rare_chances.greatest >= CERTAINTY)
        fill_side(sample, binary, binary->rare_side, last);
    binary->surveyed_for = key_unless_failed(sample, table);
    return binary;
}

static Row *row_of_side(WeightedSample *sample, BinaryTable *binary, int side) {
    Table *table = &binary->table;
    if (!is_current(sample, table, table->rows[side].built_for))
        fill_side(sample, binary, side, last_arguments(sample, table));
    return &table->rows[side];
}

Row *binary_rare_row(WeightedSample *sample, BinaryTable *binary) {
    return row_of_side(sample, binary, surveyed(sample, &binary->table)->rare_side);
}

static double rare_chance(WeightedSample *sample, BinaryTable *binary) {
    double mean = row_mean(sample, binary_rare_row(sample, binary));
    return clamp_chance(binary->units[binary->rare_side] * mean);
}

static double chance_of(WeightedSample *sample, Table *table, int side) {
    BinaryTable *binary = surveyed(sample, table);
    double rare = binary->rare_chances.greatest < CERTAINTY ? 0 : rare_chance(sample, binary);
    return side == binary->rare_side ? rare : 1 - rare;
}

static double log_chance_of(WeightedSample *sample, Table *table, TestSite *site, size_t outcome) {
    BinaryTable *binary = surveyed(sample, table);
    int side = (int)site->outcomes.values[outcome];
    if (side != binary->rare_side) {
        double rare = chance_of(sample, table, binary->rare_side);
        if (rare < LARGEST_COMPLEMENTED)
            return rare == 0 ? 0 : log1p(-rare);
    }
    Row *row = row_of_side(sample, binary, side);
    return checked_log_predictive(sample, table, site, outcome, row_mean(sample, row), row->reference,
                                  row->support.count > 0 ? SUPPORT_FLOOR : 0);
}

static void log_predictive(WeightedSample *sample, Table *table, TestSite *site, double *out) {
    for (size_t k = 0; k < site->outcomes.count; k++)
        out[k] = site->outcomes.values[k] < 2 ? log_chance_of(sample, table, site, k) : -INFINITY;
}

static double mean(WeightedSample *sample, Table *table, TestSite *site) {
    (void)site;
    return chance_of(sample, table, 1);
}

/* A grid meets the truth of every experiment with the same log chances. */
static void add_binary_log_likelihoods(WeightedSample *sample, Table *table, TestSite *site, double *sums) {
    const Outcomes *outcomes = &site->outcomes;
    size_t count = sample->weights.count;
    bool binary = kernels_of(sample)->range(outcomes->count, outcomes->values).greatest <= 1;
    double sides[2] = {0, 0};
    for (size_t k = 0; binary && k < outcomes->count; k++)
        sides[(int)outcomes->values[k]] += outcomes->weights[k];
    if (binary && table->whole && family_of(sample)->log_odds &&
        logits_foresee(surveyed(sample, table)->logits, sides[1], sides[0]))
        return;
    if (!sample->stands_still || !binary) {
        add_log_likelihoods(sample, table, site, sums);
        return;
    }
    for (size_t k = 0; k < outcomes->count; k++) {
        Buffer *buffer = &((BinaryTable *)table)->log_chances[(int)outcomes->values[k]];
        double *logs = buffer_reserve(tables_of(sample), buffer, count * sizeof *logs);
        if (!is_current(sample, table, buffer->built_for))
            likelihood_log_densities(&sample->work->likelihood, sample->positions, weights_everything(&sample->weights),
                                     table->x, outcomes->values[k], logs);
        buffer->built_for = key_unless_failed(sample, table);
        if (outcomes->weights[k] > 0)
            kernels_of(sample)->accumulate(count, logs, site->weight * outcomes->weights[k], sums);
        buffer_trim(tables_of(sample), buffer);
    }
}

Row *binary_entropy_row(WeightedSample *sample, BinaryTable *binary) {
    Table *table = &binary->table;
    Row *row = &table->rows[ENTROPY];
    if (is_current(sample, table, row->built_for))
        return row;
    const Row *chances = binary_rare_row(sample, binary);
    row_begin(sample, row, 0);
    if (chances->support.count > 0 && !row->support.starts)
        row->support.starts = NEW(uint32_t, sample->weights.count / CHUNK + 1);
    for (; row->support.count < chances->support.count; row->support.count++)
        row->support.starts[row->support.count] = chances->support.starts[row->support.count];
    Runs items = items_to_fill(sample, table, row);
    for (const Run *run = items.runs; run < items.runs + items.count; run++)
        kernels_of(sample)->rows.binary_entropy_single(run->count, chances->values + run->start,
                                                       (float)binary->units[binary->rare_side],
                                                       row->values + run->start);
    row->built_for = key_unless_failed(sample, table);
    return row;
}

static double information(WeightedSample *sample, Table *table) {
    BinaryTable *binary = (BinaryTable *)table;
    return binary_entropy(rare_chance(sample, binary)) - row_mean(sample, binary_entropy_row(sample, binary));
}

/* The information is the mean divergence of an item's chance p from the predictive's m. That divergence over (p - m)²
 * is convex in p, so it is greatest at an end of their range, and it never passes 1 / (m (1 - m)). */
static double information_bound(WeightedSample *sample, Table *table, double enough) {
    BinaryTable *binary = surveyed(sample, table);
    double under_any_weights = binary->rare_chances.greatest < 0.5 ? binary->end_entropies[1] : M_LN2;
    if (under_any_weights < enough)
        return under_any_weights;
    double mean = rare_chance(sample, binary);
    if (mean < 1e-6 || mean > 1 - 1e-6)
        return binary_entropy(mean);
    double log_yes = log(mean), log_no = log(1 - mean), most = 1 / (mean * (1 - mean)), ratio = 0;
    for (int end = 0; end < 2; end++) {
        double chance = end == 0 ? binary->rare_chances.least : binary->rare_chances.greatest, gap = chance - mean;
        double divergence = -binary->end_entropies[end] - chance * log_yes - (1 - chance) * log_no;
        double own = fabs(gap) > 1e-5 ? divergence / (gap * gap) : most;
        ratio = own > ratio ? own : ratio;
    }
    double unit = binary->units[binary->rare_side], entropy = -mean * log_yes - (1 - mean) * log_no;
    double bound = ratio * unit * unit * row_variance(sample, &table->rows[binary->rare_side]);
    return bound < entropy ? bound : entropy;
}

static void forecast(WeightedSample *sample, Table *table, Mixture *mixture) {
    for (int side = 0; side < 2; side++)
        mixture_add(mixture, (Component){.arguments = {side}, .weight = chance_of(sample, table, side)});
}

const TableMethods binary_methods = {.size = sizeof(BinaryTable),
                                     .row_count = row_count,
                                     .release = release,
                                     .log_predictive = log_predictive,
                                     .mean = mean,
                                     .mean_log_likelihood = no_mean_log_likelihood,
                                     .add_log_likelihoods = add_binary_log_likelihoods,
                                     .information = information,
                                     .information_bound = information_bound,
                                     .forecast = forecast};
