/* Single-precision tables over inputs × items. While the items stand still, a predictive is one weighted sum of a row.
 *
 * Rows are built when first asked for. The leading sites keep theirs, up to a fixed budget; each of the others borrows
 * one scratch table and builds only the live part. Which sites keep rows depends on sizes alone, so results do not
 * depend on what was computed before. */
#pragma once

#include "posterior/cloud.h"

#define TABLE_BUDGET (256.0 * 1024 * 1024)

/* The few items that matter to a predictive which is too small for its row to give. */
typedef struct {
    uint64_t epoch;
    size_t count, capacity;
    struct TailItem {
        double log_density;
        size_t item;
    } * items;
    double log_rest; /* bounds the sum over the others, less the cloud's ceiling at the time */
} Tail;

typedef struct {
    float *values;
    double reference; /* densities are divided by its exponential; means have it taken off */
    uint64_t stamp;   /* of the positions that it was built for */
    double mean;      /* under the weights of `version` */
    uint64_t version;
    bool sparse; /* if so, it is 0 outside these grains */
    Grains grains;
    Tail tail;
} Row;

struct Table {
    const double *x;
    bool kept;
    int listed; /* outcomes, or 0 if they are too many */
    size_t row_count;
    Row *outcomes; /* listed outcomes by value; else a survey's, by position */
    Row entropy;   /* of a listed response; for a normal one, the logarithm of its sd */
    Row means, variances;
    uint64_t locations_stamp;
    Range locations;   /* of a coin's logits, or of a normal response's means */
    double rare_bound; /* for a coin: the greatest odds of its rarer side, or 1 if that is less */
};

struct Tables {
    Points sites;
    size_t kept_count;
    Table *kept;
};

/* `survey` is NULL for candidates. */
Tables *tables_new(Cloud *cloud, Points sites, const Survey *survey);
void tables_free(Tables *tables);
Table *scratch_table_new(Arena *arena);
/* Frees its rows. */
void table_free(Table *table);
Tables *candidate_tables(Cloud *cloud);
/* The table of a site. One that is not kept lasts until the next call. */
Table *tables_at(Cloud *cloud, Tables *tables, size_t site);
/* The same for a candidate, or for any other input. */
Table *table_of_site(Cloud *cloud, Site site);

/* For listed outcomes. These are good to about 1e-7, absolutely. */
double table_chance(Cloud *cloud, Table *table, int outcome);
Row *table_entropy_row(Cloud *cloud, Table *table);
double table_mean_entropy(Cloud *cloud, Table *table);
/* For a coin: a bound on the chance of its rarer side under any weights, which needs no row. */
double table_rare_chance_bound(Cloud *cloud, Table *table);
int table_rare_side(Cloud *cloud, Table *table);
double table_rare_chance(Cloud *cloud, Table *table);

/* The log predictive of y, however small. `position` is y's among the survey's outcomes at the site. The error is under
 * about 1e-5 / importance. */
double table_log_predictive(Cloud *cloud, Table *table, size_t position, double y, double importance);

/* The posterior mean and variance of the mean of y. */
Sums table_mean_moments(Cloud *cloud, Table *table);
/* For a normal response: the posterior means of its variance and of the logarithm of its sd. */
Sums table_noise(Cloud *cloud, Table *table);
