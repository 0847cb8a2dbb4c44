/* A binomial response with one n needs no row for each outcome. Its predictive is a sum of powers of each item's two
 * chances, which takes less time to work out than n + 1 rows would take to read. */
#include <math.h>

#include "posterior/sample/tables/row.h"

static void build_chance_rows(WeightedSample *sample, Table *table) {
    const Kernels *kernels = kernels_of(sample);
    Row *success = &table->success, *failure = &table->failure;
    begin_row(sample, success, 0);
    begin_row(sample, failure, 0);
    const Locations *single = single_locations_of(sample, table);
    bool log_odds = sample->work->likelihood.family->log_odds;
    const double *exact = single ? NULL : table_locations(sample, table, &(Range){0, 0});
    Runs items = items_of(sample, table);
    for (const Run *run = items.runs; exact && run < items.runs + items.count; run++) {
        if (log_odds) {
            kernels->narrow(run->count, exact + run->start, 0, success->values + run->start);
        } else {
            kernels->chance_single(run->count, exact + run->start, false, 1, success->values + run->start);
            kernels->chance_single(run->count, exact + run->start, true, 1, failure->values + run->start);
        }
    }
    if (single || log_odds) {
        const float *locations = single ? single->values : success->values;
        fill_row(sample, table, log_odds ? EACH_LOGISTIC : EACH_COPY, locations, -1, log_odds ? 0 : 1, failure);
        fill_row(sample, table, log_odds ? EACH_LOGISTIC : EACH_COPY, locations, 1, 0, success);
    }
    success->built_for = stamp_unless_failed(sample);
}

static double log_ways(const WeightedSample *sample, const Table *table, int successes) {
    return single_log_ways(sample->work->likelihood.single, table->listed - 1, successes);
}

double binomial_chance(WeightedSample *sample, Table *table, int successes) {
    if (sample_holds(sample, table->outcomes[successes].mean_for, sample->version))
        return table->outcomes[successes].mean;
    if (!is_built(sample, &table->success))
        build_chance_rows(sample, table);
    const Weights *weights = &sample->weights;
    int trials = table->listed - 1;
    double sums[MOST_TRIALS + 1], ways = 1, total = 0;
    weights->kernels->weighted_powers(weights_in(weights, weights->live), table->success.values, table->failure.values,
                                      (size_t)trials, sums);
    for (int k = 0; k <= trials; k++) {
        total += sums[k] *= ways;
        ways *= (double)(trials - k) / (k + 1);
    }
    /* Their own total takes out the rounding that they share. */
    for (int k = 0; k <= trials; k++) {
        table->outcomes[k].mean = sums[k] / total;
        table->outcomes[k].mean_for = sample->version;
    }
    return table->outcomes[successes].mean;
}

/* The entropy of the count is that of the n answers, less that of their order. */
double binomial_mean_entropy(WeightedSample *sample, Table *table) {
    double order = 0;
    for (int k = 0; k < table->listed; k++)
        order += binomial_chance(sample, table, k) * log_ways(sample, table, k);
    Row *row = &table->entropy;
    if (!is_built(sample, row)) {
        begin_row(sample, row, 0);
        Runs items = items_of(sample, table);
        for (const Run *run = items.runs; run < items.runs + items.count; run++)
            kernels_of(sample)->binary_entropy_single(run->count, table->success.values + run->start, 1,
                                                      row->values + run->start);
        row->built_for = stamp_unless_failed(sample);
    }
    return (table->listed - 1) * row_mean(sample, row) - order;
}
