/* Responses with too many outcomes to list. They are answered from an interpolant's nodes wherever its estimated error
 * allows. Elsewhere an outcome gets a row of densities, and the information comes from the reducer's mixture. */
#include <math.h>
#include <string.h>

#include "family/shared.h"
#include "posterior/sample/tables/shapes.h"

/* What single precision loses of the Chebyshev moments, for each degree. */
#define MOMENT_ERROR 1.2e-7
/* In nats: the most for the estimated error at a site, which is mostly ten times the true one or more. */
#define SITE_TOLERANCE 3e-4
/* A row of densities costs about as much as so many nodes. */
enum { NODES_PER_ROW = 16 };
enum { MEANS, VARIANCES, LOG_SDS, ROW_COUNT };

typedef struct {
    Table table;
    Interpolant interpolant;
    CacheKey built_for, weights_for; /* the table's key, and a version of the sample's weights */
    double *weights;                 /* of the nodes */
    double error_share;              /* see interpolant_weights */
    size_t weight_capacity;
    Buffer chances; /* see interpolant_chances */
    size_t chance_count;
    CacheKey untabulated_for;
    double known_sd; /* once the means are built: NaN unless the response is normal, with one sd for all items */
} InterpolatedTable;

static size_t row_count(int listed) {
    (void)listed;
    return ROW_COUNT;
}

static void release(Tables *tables, Table *table) {
    InterpolatedTable *own = (InterpolatedTable *)table;
    interpolant_free(&own->interpolant);
    deallocate(own->weights);
    buffer_free(tables, &own->chances);
}

static const Interpolant *interpolant_of(WeightedSample *sample, Table *table) {
    InterpolatedTable *own = (InterpolatedTable *)table;
    if (!is_current(sample, table, own->built_for)) {
        interpolant_build(&own->interpolant, tables_of(sample)->interpolator, &sample->work->likelihood,
                          sample->positions, items_of(sample, table), table->x, 1);
        own->built_for = key_unless_failed(sample, table);
        own->weights_for = NO_KEY;
    }
    return &own->interpolant;
}

/* out = the posterior mean of each column of a matrix that has a row for each node. */
static void average(WeightedSample *sample, Table *table, size_t columns, const double *values, double *out) {
    InterpolatedTable *own = (InterpolatedTable *)table;
    size_t count = own->interpolant.nodes.count;
    if (!sample_holds(sample, own->weights_for, sample->version)) {
        own->weights = reserve(own->weights, &own->weight_capacity, count, sizeof(double));
        own->error_share = interpolant_weights(&own->interpolant, tables_of(sample)->interpolator,
                                               weights_in(&sample->weights, sample->weights.live), 0, own->weights);
        own->weights_for = sample->version;
    }
    kernels_of(sample)->product(1, count, columns, own->weights, values, false, out);
}

/* A test site's values at the nodes. The densities are each over their greatest, and have a row for each node. */
typedef struct {
    double *densities, *density_errors;
    Range *log_densities;
    double *summaries, *summary_errors; /* a pair for each node */
} AtNodes;

enum { MEAN_COLUMN, LOG_LIKELIHOOD_COLUMN, SUMMARY_COLUMNS };

static void fill_at_nodes(const Interpolant *interpolant, Interpolator *interpolator, const Outcomes *outcomes,
                          AtNodes at) {
    const ResponseBlock *nodes = &interpolant->nodes;
    double values[MOST_NODES], sums[MOST_NODES];
    for (size_t k = 0; k < outcomes->count; k++) {
        nodes->family->block_log_density(nodes, outcomes->values[k], values);
        at.log_densities[k] = nodes->kernels->range(nodes->count, values);
        for (size_t j = 0; j < nodes->count; j++)
            at.densities[j * outcomes->count + k] = values[j] - at.log_densities[k].greatest;
    }
    nodes->kernels->exp(nodes->count * outcomes->count, at.densities, at.densities);
    interpolant_errors(interpolant, interpolator, outcomes->count, at.densities, at.density_errors);
    memset(sums, 0, nodes->count * sizeof *sums);
    nodes->family->block_add_log_likelihood(nodes, outcomes, sums);
    nodes->family->block_mean(nodes, values);
    for (size_t j = 0; j < nodes->count; j++) {
        at.summaries[SUMMARY_COLUMNS * j + MEAN_COLUMN] = values[j];
        at.summaries[SUMMARY_COLUMNS * j + LOG_LIKELIHOOD_COLUMN] = sums[j];
    }
    interpolant_errors(interpolant, interpolator, SUMMARY_COLUMNS, at.summaries, at.summary_errors);
    /* The mean has the units of y, so its error is taken as a share of its range, or of its rounding. */
    Range means = nodes->kernels->range(nodes->count, values);
    at.summary_errors[MEAN_COLUMN] /= means.greatest - means.least + 1e-9 * fabs(means.least) + 1e-300;
}

/* False if the nodes are of no use here. Otherwise the caller trims the site's buffer. */
static bool find_at_nodes(WeightedSample *sample, Table *table, TestSite *site, AtNodes *at) {
    const Interpolant *interpolant = interpolant_of(sample, table);
    size_t nodes = interpolant->nodes.count, outcomes = site->outcomes.count;
    if (nodes == 0 || nodes > NODES_PER_ROW * (outcomes + 1))
        return false;
    size_t doubles = (nodes + 1) * (outcomes + SUMMARY_COLUMNS);
    at->densities =
        buffer_reserve(tables_of(sample), &site->at_nodes, doubles * sizeof(double) + outcomes * sizeof(Range));
    at->density_errors = at->densities + nodes * outcomes;
    at->summaries = at->density_errors + outcomes;
    at->summary_errors = at->summaries + nodes * SUMMARY_COLUMNS;
    at->log_densities = (Range *)(at->densities + doubles);
    if (!is_current(sample, table, site->at_nodes.built_for))
        fill_at_nodes(interpolant, tables_of(sample)->interpolator, &site->outcomes, *at);
    site->at_nodes.built_for = key_unless_failed(sample, table);
    return true;
}

/* Each item's log density of an outcome, and their range. The last that were found are kept, since the fits ask for
 * them next. */
static const double *log_densities_of(WeightedSample *sample, const Table *table, Runs items, double y, Range *range) {
    Likelihood *likelihood = &sample->work->likelihood;
    struct LogDensities *last = &tables_of(sample)->last;
    if (!last->values)
        last->values = ARENA_NEW(&tables_of(sample)->arena, double, sample->weights.count);
    if (!table->whole || !is_current(sample, table, last->built_for) || last->y != y)
        last->range = likelihood_log_densities(likelihood, sample->positions, items, table->x, y, last->values);
    last->built_for = key_unless_failed(sample, table);
    last->y = y;
    *range = last->range;
    return last->values;
}

static void add_fits(WeightedSample *sample, Table *table, TestSite *site, double *sums) {
    if (site->outcomes.count > 1 || can_interpolate(family_of(sample))) {
        add_log_likelihoods(sample, table, site, sums);
        return;
    }
    const double *logs =
        log_densities_of(sample, table, weights_everything(&sample->weights), site->outcomes.values[0], &(Range){0});
    kernels_of(sample)->accumulate(sample->weights.count, logs, site->weight, sums);
}

static double log_predictive_by_row(WeightedSample *sample, Table *table, TestSite *site, size_t outcome) {
    OutcomeMemory *memory = &site->memories[outcome];
    const Weights *weights = &sample->weights;
    float *row = buffer_reserve(tables_of(sample), &memory->densities, weights->count * sizeof(float));
    if (!is_current(sample, table, memory->densities.built_for)) {
        Runs items = items_of(sample, table);
        /* The site's other outcomes are likely to need rows too. */
        if (table->whole && site->outcomes.count > 1 && !sample->work->likelihood.single)
            likelihood_hold(&sample->work->likelihood, sample->positions, items, table->x);
        Range range;
        const double *logs = log_densities_of(sample, table, items, site->outcomes.values[outcome], &range);
        memory->log_scale = fmax(range.greatest, -1e300);
        memory->level = range.greatest - range.least < LEVEL_NATS;
        for (const Run *run = items.runs; run < items.runs + items.count; run++)
            weights->kernels->rows.exp_single(run->count, logs + run->start, memory->log_scale, row + run->start);
        memory->densities.built_for = key_unless_failed(sample, table);
    }
    double mean =
        weights->kernels->weights.moments_single(weights_in(weights, weights->live), row).values / weights->total;
    buffer_trim(tables_of(sample), &memory->densities);
    return checked_log_predictive(sample, table, site, outcome, mean, memory->log_scale, 0);
}

static void log_predictive(WeightedSample *sample, Table *table, TestSite *site, double *out) {
    size_t count = site->outcomes.count;
    AtNodes at;
    if (!find_at_nodes(sample, table, site, &at)) {
        for (size_t k = 0; k < count; k++)
            out[k] = log_predictive_by_row(sample, table, site, k);
        return;
    }
    const InterpolatedTable *own = (InterpolatedTable *)table;
    double means[MAX_OUTCOMES], errors[MAX_OUTCOMES], total = 0, rounding = 0;
    for (int axis = 0; axis < own->interpolant.axis_count; axis++)
        rounding = fmax(rounding, MOMENT_ERROR * (double)own->interpolant.orders[axis]);
    average(sample, table, count, at.densities, means);
    kernels_of(sample)->log(count, means, out);
    for (size_t k = 0; k < count; k++) {
        /* Whatever is found is held within the items' range, which is enough for an outcome of very little weight. */
        Range logs = at.log_densities[k];
        double error = own->error_share * at.density_errors[k] + rounding;
        double spread = 5 * (logs.greatest - logs.least), relative = error < means[k] / 2 ? error / means[k] : spread;
        total += errors[k] = site->outcomes.weights[k] * (relative < spread ? relative : spread);
        site->memories[k].level = logs.greatest - logs.least < LEVEL_NATS;
        out[k] = logs.greatest + out[k] > logs.least ? logs.greatest + out[k] : logs.least;
    }
    for (size_t k = 0; !(total < SITE_TOLERANCE) && k < count; k++)
        if (!(errors[k] < SITE_TOLERANCE / (double)count))
            out[k] = log_predictive_by_row(sample, table, site, k);
    buffer_trim(tables_of(sample), &site->at_nodes);
}

/* NaN if the column cannot be interpolated. */
static double interpolated_summary(WeightedSample *sample, Table *table, TestSite *site, int column) {
    double means[SUMMARY_COLUMNS] = {NAN, NAN};
    AtNodes at;
    if (!find_at_nodes(sample, table, site, &at))
        return NAN;
    if (at.summary_errors[column] < SITE_TOLERANCE)
        average(sample, table, SUMMARY_COLUMNS, at.summaries, means);
    buffer_trim(tables_of(sample), &site->at_nodes);
    return means[column];
}

static double mean_log_likelihood(WeightedSample *sample, Table *table, TestSite *site) {
    /* The box of a table that is not whole changes from step to step. */
    return table->whole ? interpolated_summary(sample, table, site, LOG_LIKELIHOOD_COLUMN) : NAN;
}

/* The value nearest 0 takes off a shared offset, and no outlier can move it. */
static double nearest_zero(Range range) {
    return fmin(fmax(range.least, 0), range.greatest);
}

static Row *means_row(WeightedSample *sample, Table *table) {
    Row *row = &table->rows[MEANS];
    if (is_current(sample, table, row->built_for))
        return row;
    double sd = ((InterpolatedTable *)table)->known_sd = likelihood_known_sd(&sample->work->likelihood, table->x);
    const SingleBlock *single = isnan(sd) ? NULL : single_block_of(sample, table);
    if (single) {
        row_begin(sample, row, nearest_zero(single->range));
        row_fill(sample, table, EACH_COPY, single->values, 1, -row->reference, row);
    } else {
        double *means = sample->work->densities;
        Range range = {INFINITY, -INFINITY};
        for (Sweep sweep = sweep_table(sample, table); sweep_next(&sweep);) {
            family_of(sample)->block_mean(&sweep.block, means + sweep.start);
            range = range_union(range, kernels_of(sample)->range(sweep.block.count, means + sweep.start));
        }
        row_begin(sample, row, nearest_zero(range));
        row_narrow(sample, table, means, row->reference, row);
    }
    row->built_for = key_unless_failed(sample, table);
    return row;
}

static double mean(WeightedSample *sample, Table *table, TestSite *site) {
    double found = interpolated_summary(sample, table, site, MEAN_COLUMN);
    if (isnan(found)) {
        Row *row = means_row(sample, table);
        found = row->reference + row_mean(sample, row);
    }
    /* A mean beyond single precision, at an item of no weight, spoils its row. */
    return isfinite(found) ? found : reference_mean(sample, table, site);
}

static void forecast(WeightedSample *sample, Table *table, Mixture *mixture) {
    Reducer *reducer = tables_of(sample)->reducer;
    Likelihood *likelihood = &sample->work->likelihood;
    Weights *weights = &sample->weights;
    for (Sweep sweep = sweep_begin_single(likelihood, sample->positions, weights_live(weights), table->x);
         sweep_next(&sweep);)
        reducer_add(reducer, &sweep.block, weights->values + sweep.start, 1 / weights->total, mixture);
    reducer_flush(reducer, mixture);
}

static double information(WeightedSample *sample, Table *table) {
    InterpolatedTable *own = (InterpolatedTable *)table;
    Tables *tables = tables_of(sample);
    const Interpolant *interpolant = interpolant_of(sample, table);
    if (!is_current(sample, table, own->chances.built_for) && !is_current(sample, table, own->untabulated_for)) {
        const double *chances = interpolant_chances(interpolant, tables->interpolator, &own->chance_count);
        /* Two more rows are room for the predictive and its logarithms. */
        size_t row_bytes = (own->chance_count + 1) * sizeof(double), bytes = interpolant->nodes.count * row_bytes;
        if (chances)
            memcpy(buffer_reserve(tables, &own->chances, bytes + 2 * row_bytes), chances, bytes);
        *(chances ? &own->chances.built_for : &own->untabulated_for) = table->key;
    }
    if (own->untabulated_for == table->key) {
        tables->mixture.count = 0;
        forecast(sample, table, &tables->mixture);
        Entropies entropies = mixture_entropies(&tables->mixture, kernels_of(sample));
        return tables->mixture.count > 1 ? entropies.whole - entropies.given_component : 0;
    }
    size_t count = own->chance_count;
    double *chances = own->chances.values, *predictive = chances + interpolant->nodes.count * (count + 1);
    average(sample, table, count + 1, chances, predictive);
    double found =
        entropy_of_chances(kernels_of(sample), count, predictive, predictive + count + 1) - predictive[count];
    buffer_trim(tables, &own->chances);
    return interpolant->nodes.count > 1 ? found : 0;
}

static void build_noise_rows(WeightedSample *sample, Table *table) {
    Row *variances = &table->rows[VARIANCES], *log_sds = &table->rows[LOG_SDS];
    const Kernels *kernels = kernels_of(sample);
    double values[BLOCK];
    row_begin(sample, variances, 0);
    row_begin(sample, log_sds, 0);
    for (Sweep sweep = sweep_table(sample, table); sweep_next(&sweep);) {
        const double *sds = sweep.block.arguments[1].values;
        kernels->multiply(sweep.block.count, sds, sds, values);
        kernels->narrow(sweep.block.count, values, 0, variances->values + sweep.start);
        kernels->narrow(sweep.block.count, argument_logs(&sweep.block, 1, values), 0, log_sds->values + sweep.start);
    }
    variances->built_for = key_unless_failed(sample, table);
}

/* Where the nodes have been weighed for the risks, the bound needs no rows. */
static double bound_from_nodes(const InterpolatedTable *own) {
    const ResponseBlock *nodes = &own->interpolant.nodes;
    const Kernels *kernels = nodes->kernels;
    const double *means = nodes->arguments[0].values, *sds = nodes->arguments[1].values;
    double logs[MOST_NODES], mean = kernels->dot(nodes->count, own->weights, means);
    double variance = kernels->co_deviation(nodes->count, own->weights, means, mean, means, mean) +
                      kernels->co_deviation(nodes->count, own->weights, sds, 0, sds, 0);
    kernels->log(nodes->count, sds, logs);
    double bound = 0.5 * log(variance) - kernels->dot(nodes->count, own->weights, logs);
    return isfinite(bound) ? bound * (1 + 1e-3) + 1e-5 : INFINITY;
}

/* No distribution has more entropy than the normal one of its variance, which is close only for normal noise. */
static double information_bound(WeightedSample *sample, Table *table, double enough) {
    (void)enough;
    if (!family_of(sample)->gaussian)
        return INFINITY;
    const InterpolatedTable *own = (InterpolatedTable *)table;
    if (is_current(sample, table, own->built_for) && sample_holds(sample, own->weights_for, sample->version))
        return bound_from_nodes(own);
    double spread = row_variance(sample, means_row(sample, table)), sd = own->known_sd;
    if (isnan(sd) && !is_current(sample, table, table->rows[VARIANCES].built_for))
        build_noise_rows(sample, table);
    double variance = isnan(sd) ? row_mean(sample, &table->rows[VARIANCES]) : sd * sd;
    double bound = 0.5 * log(variance + spread) - (isnan(sd) ? row_mean(sample, &table->rows[LOG_SDS]) : log(sd));
    return variance > 1e-30 && !isnan(bound) ? bound + 1e-6 : INFINITY;
}

const TableMethods interpolated_methods = {.size = sizeof(InterpolatedTable),
                                           .row_count = row_count,
                                           .release = release,
                                           .log_predictive = log_predictive,
                                           .mean = mean,
                                           .mean_log_likelihood = mean_log_likelihood,
                                           .add_log_likelihoods = add_fits,
                                           .information = information,
                                           .information_bound = information_bound,
                                           .forecast = forecast};
