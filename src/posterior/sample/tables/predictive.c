/* The log predictive of any y: from a row of densities, or where that is too small to trust, from a sum in logs. */
#include <math.h>

#include "posterior/sample/tables/row.h"
#include "stats/gamma.h"

/* A tail sums the terms that are within TAIL_MARGIN + log(items) nats of the greatest, so the rest add under 2e-5 of
 * it. It keeps those within TAIL_DEPTH, and serves again while no other can have come that near. So the sum is the same
 * whenever the tail was found. */
enum { TAIL_DEPTH = 34, TAIL_MARGIN = 11 };
/* In sds beyond every item. */
enum { FARTHEST_SINGLE_BELL = 30 };

/* An item's normal density of y is exp(reference) × exp(scale × (its mean - centre)² - shift). */
typedef struct {
    const float *means;
    double centre, scale, shift, reference;
} Bell;

/* False if the row of means cannot give it, as when y is so far that its square loses digits. */
static bool find_bell(WeightedSample *sample, Table *table, double y, Bell *bell) {
    const Likelihood *likelihood = &sample->work->likelihood;
    if (!likelihood->single || !likelihood->family->gaussian)
        return false;
    const Row *row = table_means_row(sample, table);
    double sd = table->known_sd, centre = y - row->reference, scale = -0.5 / (sd * sd);
    double gap = fmax(fmax(table->mean_range.least - centre, centre - table->mean_range.greatest), 0);
    double shift = scale * gap * gap;
    *bell = (Bell){row->values, centre, scale, shift, shift - log(sd) - LOG_ROOT_TWO_PI};
    return gap < FARTHEST_SINGLE_BELL * sd;
}

static void build_row_from_bell(WeightedSample *sample, Table *table, Bell bell, Row *row) {
    begin_row(sample, row, bell.reference);
    Runs items = items_of(sample, table);
    for (const Run *run = items.runs; run < items.runs + items.count; run++)
        kernels_of(sample)->bell_terms(run->count, bell.means + run->start, bell.centre, bell.scale, bell.shift,
                                       row->values + run->start);
}

/* The same from means in double precision. For a normal response whose sd is the same for all items, one evaluation of
 * the means serves every y. */
static void build_bell_row(WeightedSample *sample, Table *table, double y, double sd, Row *row) {
    Range range;
    const double *means = table_locations(sample, table, &range);
    double scale = -0.5 / (sd * sd), gap = fmax(fmax(range.least - y, y - range.greatest), 0);
    double shift = fmax(scale * gap * gap, -1e300), at_peak[] = {0, sd};
    begin_row(sample, row, shift + normal_family.log_density((Response){NULL, 2, at_peak}, 0));
    Runs items = items_of(sample, table);
    for (const Run *run = items.runs; run < items.runs + items.count; run++)
        kernels_of(sample)->bell_single(run->count, means + run->start, y, scale, shift, row->values + run->start);
}

static void build_density_row(WeightedSample *sample, Table *table, double y, Row *row) {
    Runs items = items_of(sample, table);
    double *logs = sample->work->densities;
    Range range = likelihood_log_densities(&sample->work->likelihood, sample->positions, items, table->x, y, logs);
    begin_row(sample, row, fmax(range.greatest, -1e300));
    for (const Run *run = items.runs; run < items.runs + items.count; run++)
        kernels_of(sample)->exp_single(run->count, logs + run->start, row->reference, row->values + run->start);
}

static void build_row_in_double(WeightedSample *sample, Table *table, double y, Row *row) {
    double sd = likelihood_known_sd(&sample->work->likelihood, table->x);
    if (sd > 1e-150 && sd < 1e150)
        build_bell_row(sample, table, y, sd, row);
    else
        build_density_row(sample, table, y, row);
}

static void build_row_of(WeightedSample *sample, Table *table, double y, Row *row) {
    if (!table->kept)
        row->built_for = NO_KEY;
    if (is_built(sample, row))
        return;
    Bell bell;
    if (find_bell(sample, table, y, &bell))
        build_row_from_bell(sample, table, bell, row);
    else
        build_row_in_double(sample, table, y, row);
    row->built_for = stamp_unless_failed(sample);
}

/* A predictive density or chance, as mean × exp(reference), where no item's share of the mean is above 1. */
typedef struct {
    double mean, reference;
} Scaled;

/* Straight from the row of means. */
static bool sum_bells(WeightedSample *sample, Table *table, double y, Scaled *density) {
    Bell bell;
    if (!find_bell(sample, table, y, &bell))
        return false;
    const Weights *weights = &sample->weights;
    /* While the row is at hand, since the squared risk and the bounds on information ask for them next. */
    table_mean(sample, table);
    double sum = weights->kernels->weighted_bell(weights_in(weights, weights->live), bell.means, bell.centre,
                                                 bell.scale, bell.shift);
    *density = (Scaled){sum / weights->total, bell.reference};
    return true;
}

static Scaled scaled_predictive(WeightedSample *sample, Table *table, double y, Row *row) {
    Scaled density;
    if (sample_is_binary(sample))
        binary_row(sample, table, (int)y);
    else if (table->listed > 0)
        return (Scaled){table_chance(sample, table, (int)y), 0};
    else if (table->sums_bells && sum_bells(sample, table, y, &density))
        return density;
    else
        build_row_of(sample, table, y, row);
    return (Scaled){row_mean(sample, row), row->reference};
}

static void build_tail(WeightedSample *sample, const Table *table, double y, Tail *tail) {
    Workspace *work = sample->work;
    Weights *weights = &sample->weights;
    likelihood_log_densities(&work->likelihood, sample->positions, weights_everything(weights), table->x, y,
                             work->densities);
    work->locations_of = NO_KEY;
    weights->kernels->add(weights->count, work->densities, weights_logs(weights), work->terms);
    double least_kept = weights->kernels->range(weights->count, work->terms).greatest - TAIL_DEPTH;
    tail->count = 0;
    for (size_t i = 0; i < weights->count; i++) {
        if (!(work->terms[i] >= least_kept && work->terms[i] > -INFINITY))
            continue;
        if (tail->count == tail->capacity)
            tail->items = reserve(tail->items, &tail->capacity, tail->count + 1, sizeof *tail->items);
        tail->items[tail->count++] = (struct TailItem){work->densities[i], i};
    }
    tail->log_rest = least_kept - sample->ceiling;
    tail->found_for = sample->epoch;
}

/* Puts the tail's terms in the workspace's densities, and returns the greatest. */
static double weigh_tail(WeightedSample *sample, const Tail *tail) {
    const double *logs = weights_logs(&sample->weights);
    double *terms = sample->work->densities;
    for (size_t k = 0; k < tail->count; k++)
        terms[k] = tail->items[k].log_density + logs[tail->items[k].item];
    return kernels_of(sample)->range(tail->count, terms).greatest;
}

static double tail_log_predictive(WeightedSample *sample, const Table *table, double y, Tail *tail) {
    const Kernels *kernels = kernels_of(sample);
    double depth = TAIL_MARGIN + log((double)sample->weights.count), *terms = sample->work->densities, sum = 0;
    double peak = sample_holds(sample, tail->found_for, sample->epoch) ? weigh_tail(sample, tail) : NAN;
    if (!(peak - depth > tail->log_rest + sample->ceiling + 0.1)) {
        build_tail(sample, table, y, tail);
        peak = weigh_tail(sample, tail);
    }
    if (!isfinite(peak))
        return peak;
    size_t count = 0;
    for (size_t k = 0; k < tail->count; k++) {
        double below = terms[k] - peak;
        terms[count] = below / 2;
        count += below >= -depth;
    }
    /* The square of a half power sums with the kernel that is already there. */
    float scaled[BLOCK];
    for (size_t start = 0; start < count; start += BLOCK) {
        size_t length = smaller(BLOCK, count - start);
        kernels->exp_single(length, terms + start, 0, scaled);
        sum += kernels->dot_single(length, scaled, scaled);
    }
    return peak + log(sum) - sample->weights.log_total;
}

double table_log_predictive(WeightedSample *sample, Table *table, size_t position, double y, double importance) {
    if (table->listed > 0 && y >= table->listed)
        return -INFINITY;
    if (sample_is_binary(sample) && (int)y != table_rare_side(sample, table)) {
        double rare = table_chance(sample, table, 1 - (int)y);
        if (rare < 0.99)
            return rare == 0 ? 0 : log1p(-rare);
    } else if (sample_is_binary(sample) && table->rare_bound < 0.1) {
        /* The log chance is nearly a logit, and any in their range will do for an outcome of so little importance. */
        Range logits = table->logits;
        if (importance * (logits.greatest - logits.least + 1) < 1e-7)
            return y == 1 ? logits.greatest : -logits.least;
    }
    Row *row = &table->outcomes[table->listed > 0 ? (size_t)y : 0];
    if (table->listed == 0 && table->kept)
        row = &table->outcomes[position];
    else if (table->listed == 0)
        row->tail.found_for = NO_KEY;
    Scaled predictive = scaled_predictive(sample, table, y, row);
    double left_out = sample->weights.dropped + (sample_is_binary(sample) && row->sparse ? SPARSE_FLOOR : 0);
    if (predictive.mean > 1e5 * (importance * left_out + TABLE_FLOOR))
        return predictive.reference + log(predictive.mean);
    return tail_log_predictive(sample, table, y, &row->tail);
}
