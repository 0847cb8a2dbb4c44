/* What the files of this folder share. */
#pragma once

#include "family/mixture/reducer.h"
#include "posterior/sample/tables/interpolant.h"
#include "posterior/sample/tables/tables.h"

extern const TableMethods reference_methods, binary_methods, binomial_methods, listed_methods, interpolated_methods;

/* The error that a log predictive may have, times the weight of its outcome. */
#define PREDICTIVE_TOLERANCE 1e-5

enum { KEPT_TEST_SETS = 8 };

struct Tables {
    Likelihood *likelihood;
    size_t items;
    bool plain; /* ALBATROSS_TABLES=reference */

    Index kept_inputs, seen_inputs;
    Table **kept; /* by their number in kept_inputs */
    size_t kept_capacity;
    double kept_bytes, buffer_bytes;
    Table **of_candidates; /* of the leading ones, as far as the budget goes */
    size_t kept_candidates;
    Table *borrowed[2]; /* for outcomes that are too many to list, and for those that are not */

    TestSite *test_sites;
    size_t test_site_count;
    /* A truth or model with a state of few values brings the same few test sets again and again. */
    Index test_sets;
    size_t test_set_number;
    Fits fits[KEPT_TEST_SETS];

    struct LogDensities {
        double *values, y;
        Range range;
        CacheKey built_for;
    } last;          /* see interpolated.c */
    double *chances; /* scratch for block_probabilities */
    Reducer *reducer;
    Mixture mixture;
    Interpolator *interpolator;
    struct Quantized *quantized;
    Arena arena;
};

static inline Tables *tables_of(const WeightedSample *sample) {
    return sample->work->tables;
}

static inline const Kernels *kernels_of(const WeightedSample *sample) {
    return sample->weights.kernels;
}

static inline const Family *family_of(const WeightedSample *sample) {
    return sample->work->likelihood.family;
}

static inline Runs items_of(WeightedSample *sample, const Table *table) {
    return table->whole ? weights_everything(&sample->weights) : weights_live(&sample->weights);
}

static inline Sweep sweep_table(WeightedSample *sample, const Table *table) {
    return sweep_begin(&sample->work->likelihood, sample->positions, items_of(sample, table), table->x);
}

/* NULL if single precision will not do. */
static inline const SingleBlock *single_block_of(WeightedSample *sample, const Table *table) {
    return single_evaluate(sample->work->likelihood.single, &sample->positions->terms, sample->positions->stamp,
                           items_of(sample, table), table->x);
}

static inline bool is_current(const WeightedSample *sample, const Table *table, CacheKey built_for) {
    return sample_holds(sample, built_for, table->key);
}

/* What met an invalid model must meet it again in the next experiment, which a grid's lasting key would prevent. */
static inline CacheKey key_unless_failed(const WeightedSample *sample, const Table *table) {
    return failed(sample->posterior.setup->failure) ? NO_KEY : table->key;
}

/* cache.c */
void *buffer_reserve(Tables *tables, Buffer *buffer, size_t bytes);
/* Call after each use. */
void buffer_trim(Tables *tables, Buffer *buffer);
void buffer_free(Tables *tables, Buffer *buffer);

/* rows.c */
void row_begin(const WeightedSample *sample, Row *row, double reference);
/* row = the operation on scale × values + shift, over the table's items. */
void row_fill(WeightedSample *sample, const Table *table, Elementwise operation, const float *values, double scale,
              double shift, Row *row);
/* row = values - shift. */
void row_narrow(WeightedSample *sample, const Table *table, const double *values, double shift, Row *row);
double row_mean(const WeightedSample *sample, Row *row);
/* It errs upward by more than single precision can have lost. */
double row_variance(const WeightedSample *sample, Row *row);

/* Each item's last argument, which is the chance of a success or its logit, in one precision or the other. */
typedef struct {
    const float *singles;
    const double *doubles;
    Range range;
} LastArguments;

LastArguments last_arguments(WeightedSample *sample, const Table *table);

/* The log predictive of one of the site's outcomes, given a sum `mean` × exp(log_scale) of densities that are at most 1
 * and of which up to `left_out` may be missing. If that is too small to trust, it is summed anew in logarithms. */
double checked_log_predictive(WeightedSample *sample, const Table *table, TestSite *site, size_t outcome, double mean,
                              double log_scale, double left_out);

/* reference.c: what a shape falls back on. */
double reference_mean(WeightedSample *sample, Table *table, TestSite *site);
double no_mean_log_likelihood(WeightedSample *sample, Table *table, TestSite *site);

/* rows.c: in single precision where that will do. */
void add_log_likelihoods(WeightedSample *sample, Table *table, TestSite *site, double *sums);
