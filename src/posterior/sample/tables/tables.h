/* Single-precision tables over inputs × items. While the items stand still, a predictive is one weighted sum of a row.
 *
 * Rows are built when first asked for. The leading sites keep theirs, up to a fixed budget; each of the others borrows
 * one scratch table and builds only the live part. Which sites keep rows depends on sizes alone, so results do not
 * depend on what was computed before. */
#pragma once

#include "posterior/sample/sample.h"

#define TABLE_BUDGET (256.0 * 1024 * 1024)

#define SPARSE_DEPTH 30
#define SPARSE_FLOOR 1e-13 /* just over exp(-SPARSE_DEPTH) */

/* The few items that matter to a predictive which is too small for its row to give. */
typedef struct {
    CacheKey found_for; /* an epoch */
    size_t count, capacity;
    struct TailItem {
        double log_density;
        size_t item;
    } * items;
    double log_rest; /* bounds the terms of the others, less the weighted sample's ceiling at the time */
} Tail;

typedef struct {
    float *values;
    double reference; /* densities are divided by its exponential; means have it taken off */
    double unit;      /* for a binary response, that exponential */
    double mean, mean_square;
    CacheKey built_for, mean_for; /* some positions, and a version of the weights */
    bool sparse; /* if so, it is under SPARSE_FLOOR outside these chunks, and for particles not filled there */
    bool level;  /* its values are all alike, so that no weights change its mean */
    Chunks chunks;
    Tail tail;
} Row;

struct Table {
    const double *x;
    CacheKey key; /* of that input */
    bool kept;
    bool sums_bells; /* rows of densities would not fit the cache, and are better worked out at each step */
    int listed;      /* outcomes, or 0 if they are too many */
    size_t row_count;
    Row *outcomes; /* listed outcomes by value; else a test set's, by position */
    Row entropy;   /* of a listed response; for a normal one, the logarithm of its sd */
    Row means, variances;
    Range mean_range;     /* less the row's reference */
    double known_sd;      /* NaN unless the response is normal, and this and the row of means give its densities */
    Row success, failure; /* the chances of a binomial response's trials */
    CacheKey logits_for;
    Range logits;            /* bounds on those of a binary response */
    Range rare_chances;      /* the least and greatest chance of its rarer side, once that has a row */
    double end_entropies[2]; /* of those two */
    int rare_side;
    double rare_bound; /* for a binary response: the greatest odds of its rarer side, or 1 if that is less */
};

struct Tables {
    Points sites;
    size_t kept_count;
    Table *kept;
};

/* `test_set` is NULL for candidates. */
Tables *tables_new(WeightedSample *sample, Points sites, const TestSet *test_set);
void tables_free(Tables *tables);
Table *scratch_table_new(Arena *arena);
/* Frees its rows. */
void table_free(Table *table);
Tables *candidate_tables(WeightedSample *sample);
/* The table of a site. One that is not kept lasts until the next call. */
Table *tables_at(WeightedSample *sample, Tables *tables, size_t site);
/* The same for a candidate, or for any other input. */
Table *table_of_site(WeightedSample *sample, Site site);

/* For listed outcomes. These are good to about 1e-7, absolutely. */
double table_chance(WeightedSample *sample, Table *table, int outcome);
double table_mean_entropy(WeightedSample *sample, Table *table);
/* For a binary response: a bound on the chance of its rarer side under any weights, which needs no row. */
double table_rare_chance_bound(WeightedSample *sample, Table *table);
int table_rare_side(WeightedSample *sample, Table *table);
double table_rare_chance(WeightedSample *sample, Table *table);
/* A bound on the information that needs no row of entropies. */
double table_binary_information_bound(WeightedSample *sample, Table *table);
Row *table_binary_entropy_row(WeightedSample *sample, Table *table);

/* The log predictive of y, however small. `position` is y's among the test set's outcomes at the site. The error is
 * under about 1e-5 / importance. */
double table_log_predictive(WeightedSample *sample, Table *table, size_t position, double y, double importance);

/* The posterior mean and variance of the mean of y. */
double table_mean(WeightedSample *sample, Table *table);
double table_mean_variance(WeightedSample *sample, Table *table);
/* Posterior means, for a normal response. */
typedef struct {
    double variance, log_sd;
} MeanNoise;

MeanNoise table_noise(WeightedSample *sample, Table *table);
/* For outcomes that are not listed: adds a few components that stand for the items' responses. */
void table_reduce(WeightedSample *sample, Table *table, Mixture *mixture);
