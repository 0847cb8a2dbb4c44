/* The log predictive of any y: from a row of densities, or where that is too small to trust, from a sum in logs. */
#include <math.h>

#include "posterior/table_row.h"

/* A tail keeps the terms within TAIL_DEPTH nats of its greatest, and is trusted while they pass the rest by the margin.
 */
enum { TAIL_DEPTH = 34, TAIL_MARGIN = 11 };

/* For a normal response whose sd is the same for all items, one evaluation of the means serves every y. */
static void build_bell_row(Cloud *cloud, Table *table, double y, double sd, Row *row) {
    const double *means = table_locations(cloud, table);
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
    Row *row = table->listed > 0 ? table_listed_row(cloud, table, (int)y) : density_row(cloud, table, position, y);
    double mean = row_mean(cloud, row);
    if (mean > 1e5 * (importance * cloud->weights.dropped + TABLE_FLOOR))
        return row->reference + log(mean);
    return tail_log_predictive(cloud, table, y, &row->tail);
}
