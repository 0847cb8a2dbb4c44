/* What a weighted sample predicts at one input.
 *
 * The items stand still between moves, so whatever depends only on them and the input is tabulated once, and each step
 * takes weighted sums of the table. Each shape of response has its own methods. reference.c states what they mean in
 * plain double precision, and tests/numbers/test_tables_contract.py holds every shape to it.
 *
 * A table is built over all the items if the sizes of the study allow it to be kept, and otherwise over those that have
 * weight. Whether it then really is kept changes no bit, so results do not depend on what was computed before. */
#pragma once

#include "posterior/sample/sample.h"

/* In bytes: the most for the candidates' tables, and again for the test set's. */
#define TABLE_BUDGET (256.0 * 1024 * 1024)

/* A value for each item, in single precision. */
typedef struct {
    float *values;
    double reference; /* densities are divided by its exponential; means have it taken off */
    double mean, mean_square;
    CacheKey built_for, mean_for; /* a table's key, and a version of the weights */
    Chunks support;               /* empty, or the chunks outside which the row is negligible and may be unfilled */
} Row;

/* Memory that saves work but is not needed, and so is given back after each use once its budget is spent. */
typedef struct {
    void *values;
    size_t bytes;
    CacheKey built_for;
} Buffer;

/* The few items that make up a predictive which is too small for a row to give. */
typedef struct {
    CacheKey found_for; /* an epoch */
    size_t count, capacity;
    struct DominantTerm {
        double log_density;
        size_t item;
    } * terms;
    double log_rest; /* bounds the terms of the others, less the weighted sample's ceiling at the time */
} DominantTerms;

#define LEVEL_NATS 3.5

/* What is remembered for one outcome of the truth. */
typedef struct {
    Buffer densities;
    double log_scale; /* the densities are divided by its exponential */
    DominantTerms dominant;
    bool level; /* the last predictive showed the items' log densities to lie within LEVEL_NATS of each other */
} OutcomeMemory;

/* The truth at one input of the test set. */
typedef struct {
    Table *table; /* NULL if it has to borrow one */
    bool owns_table;
    const double *x;
    Outcomes outcomes;
    double weight;
    OutcomeMemory *memories; /* for each outcome */
    Buffer at_nodes;         /* see interpolated.c */
} TestSite;

typedef struct {
    size_t size; /* of the struct that begins with the Table */
    /* How many rows it has, for a response with so many listed outcomes. */
    size_t (*row_count)(int listed);
    /* NULL, or frees what is not in the rows. */
    void (*release)(Tables *tables, Table *table);

    /* The log predictive of each of the site's outcomes, however small, to about 1e-5 over the outcome's weight. */
    void (*log_predictive)(WeightedSample *sample, Table *table, TestSite *site, double *out);
    /* The predictive mean of y. */
    double (*mean)(WeightedSample *sample, Table *table, TestSite *site);
    /* The posterior mean of the log likelihood of the site's outcomes. NaN, until the items move, where it is better
     * found from add_log_likelihoods. */
    double (*mean_log_likelihood)(WeightedSample *sample, Table *table, TestSite *site);
    /* sums += the site's weight × each item's log likelihood of its outcomes. */
    void (*add_log_likelihoods)(WeightedSample *sample, Table *table, TestSite *site, double *sums);

    /* The mutual information between y and the parameters. */
    double (*information)(WeightedSample *sample, Table *table);
    /* An upper bound on it that costs less, or INFINITY. Once one is under `enough`, no closer one is sought. */
    double (*information_bound)(WeightedSample *sample, Table *table, double enough);
    /* Adds components that stand for the predictive. */
    void (*forecast)(WeightedSample *sample, Table *table, Mixture *mixture);
} TableMethods;

struct Table {
    const TableMethods *methods;
    const double *x;
    CacheKey stamp, key; /* of the positions, and of what is built for them at this input */
    bool whole;          /* it covers all the items, not only those that have weight */
    int listed;          /* how many outcomes there are, or 0 if they are too many to list */
    size_t row_count;
    Row *rows;
};

Tables *tables_new(Likelihood *likelihood, size_t items);
void tables_free(Tables *tables);
/* An estimate of their memory. */
double tables_bytes(const Workload *load, const Process *process, double items);

/* A table that these three return may be a borrowed one, which lasts until the next call. */
Table *table_at(WeightedSample *sample, const double *x);
Table *table_of_candidate(WeightedSample *sample, size_t candidate);
Table *table_of_test_site(WeightedSample *sample, const TestSite *site);

/* An upper bound on the information at any input, or INFINITY. */
double sample_information_bound(WeightedSample *sample, const double *x);

/* Replaces the test sites, which siblings share. */
void tables_set_test_set(WeightedSample *sample, const TestSet *test_set);
TestSite *tables_test_sites(const WeightedSample *sample);

/* Each item's expected log likelihood over those test sites whose tables do not give the posterior mean of that. */
typedef struct {
    double *values;
    bool known, finite, complete; /* the last, if they are over all the sites */
    CacheKey stamp;               /* of the positions */
} Fits;

/* Unless they are known, they are zeroed, for the caller to add to and end. */
Fits *fits_for_test_set(WeightedSample *sample);
void fits_end(const WeightedSample *sample, Fits *fits);
