/* The chances of listed outcomes, and their entropy: from a row each, unless the family has a shorter way. */
#include <string.h>

#include "posterior/sample/tables/row.h"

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
        table->outcomes[k].built_for = stamp_unless_failed(sample);
}

static bool sums_powers(const WeightedSample *sample) {
    return sample->work->likelihood.single && sample->work->likelihood.family->counts_trials;
}

double table_chance(WeightedSample *sample, Table *table, int outcome) {
    if (sample_is_binary(sample))
        return binary_chance(sample, table, outcome);
    if (sums_powers(sample))
        return binomial_chance(sample, table, outcome);
    if (!is_built(sample, &table->outcomes[outcome]))
        build_listed_rows(sample, table);
    return row_mean(sample, &table->outcomes[outcome]);
}

static void build_entropy_row(WeightedSample *sample, Table *table) {
    if (!is_built(sample, &table->outcomes[0]))
        build_listed_rows(sample, table);
    begin_row(sample, &table->entropy, 0);
    Runs items = items_of(sample, table);
    for (const Run *run = items.runs; run < items.runs + items.count; run++) {
        float *out = table->entropy.values + run->start;
        memset(out, 0, run->count * sizeof *out);
        for (int k = 0; k < table->listed; k++)
            kernels_of(sample)->add_entropy_single(run->count, table->outcomes[k].values + run->start, out);
    }
    table->entropy.built_for = stamp_unless_failed(sample);
}

double table_mean_entropy(WeightedSample *sample, Table *table) {
    if (sample_is_binary(sample))
        return row_mean(sample, table_binary_entropy_row(sample, table));
    if (sums_powers(sample))
        return binomial_mean_entropy(sample, table);
    if (!is_built(sample, &table->entropy))
        build_entropy_row(sample, table);
    return row_mean(sample, &table->entropy);
}
