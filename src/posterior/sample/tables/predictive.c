/* The log predictive of any y: from a row of densities, or where that is too small to trust, from a sum in logs. */
#include <math.h>

#include "posterior/sample/tables/row.h"

/* A tail keeps the terms within TAIL_DEPTH nats of its greatest, and is trusted while they pass the rest by the margin.
 */
enum { TAIL_DEPTH = 34, TAIL_MARGIN = 11 };

/* For a normal response whose sd is the same for all items, one evaluation of the means serves every y. */
static void build_bell_row(WeightedSample *sample, Table *table, double y, double sd, Row *row) {
    const double *means = table_locations(sample, table);
    double scale = -0.5 / (sd * sd), gap = fmax(fmax(table->locations.least - y, y - table->locations.greatest), 0);
    double shift = fmax(scale * gap * gap, -1e300), at_peak[] = {0, sd};
    begin_row(sample, row, shift + normal_family.log_density((Response){NULL, 2, at_peak}, 0));
    Runs span = span_of(sample, table);
    for (const Run *run = span.runs; run < span.runs + span.count; run++)
        kernels_of(sample)->bell_single(run->count, means + run->start, y, scale, shift, row->values + run->start);
}

static void build_density_row(WeightedSample *sample, Table *table, double y, Row *row) {
    Runs span = span_of(sample, table);
    double *logs = sample->work->densities;
    Range range = likelihood_log_densities(&sample->work->likelihood, sample->positions, span, table->x, y, logs);
    begin_row(sample, row, fmax(range.greatest, -1e300));
    for (const Run *run = span.runs; run < span.runs + span.count; run++)
        kernels_of(sample)->exp_single(run->count, logs + run->start, row->reference, row->values + run->start);
}

static Row *density_row(WeightedSample *sample, Table *table, size_t position, double y) {
    Row *row = &table->outcomes[table->kept ? position : 0];
    if (!table->kept)
        row->stamp = row->tail.epoch = 0;
    if (is_built(sample, row))
        return row;
    double sd = likelihood_known_sd(&sample->work->likelihood, table->x);
    if (sd > 1e-150 && sd < 1e150)
        build_bell_row(sample, table, y, sd, row);
    else
        build_density_row(sample, table, y, row);
    row->stamp = stamp_unless_failed(sample);
    return row;
}

static void build_tail(WeightedSample *sample, const Table *table, double y, Tail *tail) {
    Workspace *work = sample->work;
    const Weights *weights = &sample->weights;
    likelihood_log_densities(&work->likelihood, sample->positions, weights_everything(weights), table->x, y,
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
    tail->log_rest = least_kept + log((double)weights->count) - sample->ceiling;
    tail->epoch = sample->epoch;
}

static double sum_tail(WeightedSample *sample, const Tail *tail) {
    const Kernels *kernels = kernels_of(sample);
    double *terms = sample->work->densities, sum = 0;
    float scaled[BLOCK];
    for (size_t k = 0; k < tail->count; k++)
        terms[k] = tail->items[k].log_density + sample->weights.logs[tail->items[k].item];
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

static double tail_log_predictive(WeightedSample *sample, const Table *table, double y, Tail *tail) {
    double sum = tail->epoch == sample->epoch ? sum_tail(sample, tail) : NAN;
    if (!(sum >= tail->log_rest + sample->ceiling + TAIL_MARGIN)) {
        build_tail(sample, table, y, tail);
        sum = sum_tail(sample, tail);
    }
    return sum - sample->weights.log_total;
}

double table_log_predictive(WeightedSample *sample, Table *table, size_t position, double y, double importance) {
    if (table->listed > 0 && y >= table->listed)
        return -INFINITY;
    if (sample_is_binary(sample) && (int)y != table_rare_side(sample, table)) {
        double rare = table_chance(sample, table, 1 - (int)y);
        if (rare < 0.99)
            return rare == 0 ? 0 : log1p(-rare);
    }
    Row *row = table->listed > 0 ? table_listed_row(sample, table, (int)y) : density_row(sample, table, position, y);
    double mean = row_mean(sample, row);
    if (mean > 1e5 * (importance * sample->weights.dropped + TABLE_FLOOR))
        return row->reference + log(mean);
    return tail_log_predictive(sample, table, y, &row->tail);
}
