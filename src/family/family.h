/* The distributions of y. Each family is one file and one row of the table. */
#pragma once

#include "base/memory.h"
#include "formula/program/program.h"

enum { MAX_ARGUMENTS = 64 };

typedef struct Family Family;

/* One distribution of y: a view of its arguments, in the order that a study writes them. */
typedef struct {
    const Family *family;
    int argument_count;
    const double *arguments;
} Response;

/* The same for a block of at most BLOCK particles or inputs. */
typedef struct {
    const Kernels *kernels;
    size_t count;
    int argument_count;
    const Column *arguments;
} ResponseBlock;

/* Weighted values of y at one input: a quadrature rule for the truth there, or the data seen there. The total weight,
 * mean and variance are exact, even where the rule only comes close to them. */
typedef struct {
    size_t count;
    const double *values, *weights;
    double total, mean, variance;
} Outcomes;

enum { MAX_OUTCOMES = 160, MAX_LISTED_OUTCOMES = MAX_ARGUMENTS };

/* Where a response has its mass, for integrating over y. */
typedef struct {
    double from, to;
    double resolution; /* the density is smooth over this distance */
    int tail_octaves;  /* how many more doublings of the distance a heavy tail reaches */
} Extent;

/* What it takes for a family to be a component of a mixture. */
typedef struct {
    int location, scale, shape; /* which argument is which; -1 if there is none */
    Extent (*extent)(Response response);
    /* For each item, a change of location small enough to make a modest difference. */
    void (*block_resolution)(const ResponseBlock *block, double *out);
    /* NULL, or the part of the log density that the location does not enter. It takes fractional y too. */
    double (*log_base)(Response response, double y);
    /* The log density at many y, less log_base. */
    void (*log_densities)(Response response, const Kernels *kernels, size_t count, const double *y, double *out);
} Mixing;

struct Family {
    const char *name;
    bool discrete;
    bool binary; /* y is 0 or 1, and the one argument is the chance of 1 or its logit */
    /* Why these arguments are not allowed, or NULL. A scale of 0 is allowed in a truth alone. */
    const char *(*objection)(Response response, bool in_truth);
    /* -INFINITY outside the support. */
    double (*log_density)(Response response, double y);
    /* The draw that a uniform number in (0, 1) stands for. */
    double (*transform)(Response response, double uniform);
    void (*moments)(Response response, double *mean, double *variance);
    /* -INFINITY for a continuous response with no noise. */
    double (*entropy)(Response response);
    /* A rule for expectations over y, of at most MAX_OUTCOMES nodes. `order` is the number of Gauss nodes that a normal
     * response should get; other families choose their own. */
    size_t (*rule)(Response response, int order, double *values, double *weights);

    /* The rest work on blocks. This one: would a model have no objection to any item? */
    bool (*block_valid)(const ResponseBlock *block);
    void (*block_log_density)(const ResponseBlock *block, double y, double *out);
    /* sums += Σ weight × log density, over the outcomes, to single precision or better. NaN for an invalid item. */
    void (*block_add_log_likelihood)(const ResponseBlock *block, const Outcomes *outcomes, double *sums);
    void (*block_mean)(const ResponseBlock *block, double *out);

    /* For a family whose outcomes may be few enough to list; else NULL. The count is 0 if they are not. */
    int (*listed_outcomes)(const ResponseBlock *block);
    /* The chance of outcome k for item i goes to out[k × BLOCK + i]. NULL for a binary response, whose argument
     * suffices. */
    void (*block_probabilities)(const ResponseBlock *block, double *out);
    /* NULL if the outcomes can always be listed. */
    const Mixing *mixing;
};

static inline double clamp_chance(double chance) {
    return chance < 0 ? 0 : chance > 1 ? 1 : chance;
}

extern const Family normal_family, student_t_family, bernoulli_family, bernoulli_logit_family, binomial_family,
    poisson_family, categorical_logit_family;

/* Every family, and then NULL. */
extern const Family *const families[];

/* Σ weight × log density over the outcomes; in closed form for a normal response. */
double response_log_likelihood(Response response, const Outcomes *outcomes);
