/* The distributions of y. A family's descriptor answers every question about it: never ask which family it is. */
#pragma once

#include "base/memory.h"
#include "formula/builder.h"
#include "formula/program/program.h"

enum { MAX_ARGUMENTS = 64, MAX_OUTCOMES = 160, MAX_LISTED_OUTCOMES = MAX_ARGUMENTS };

typedef struct Family Family;

/* One distribution of y: a view of its arguments, as the family holds them. */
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
    const Family *family;
} ResponseBlock;

/* Weighted values of y at one input: a quadrature rule for the truth there, or the data seen there. The total weight,
 * mean and variance are exact, even where the rule only comes close to them. */
typedef struct {
    size_t count;
    const double *values, *weights;
    double total, mean, variance;
} Outcomes;

/* Where a response that is part of another has its arguments among those of the whole. */
typedef struct {
    const Family *family;
    int first, count;
} PartPlace;

struct Family {
    const char *name;
    bool discrete;
    bool binary;         /* y is 0 or 1, and the one argument is the chance of 1 or its logit */
    bool log_odds;       /* the last argument is the logit of a chance */
    bool counts_trials;  /* the first argument is a whole number of trials */
    bool unordered;      /* y names a class, and each class has an argument */
    bool positive;       /* y is continuous and above 0, and its location is that of log y */
    bool circular;       /* y is an angle from -π to π, and any other number stands for the angle that it wraps to */
    bool gaussian;       /* the arguments are the mean and sd of a normal distribution, which has closed forms */
    bool location_scale; /* `shift` and `widen` only move and stretch y, or log y if it is positive */

    /* If the last argument is a chance: the family that takes its logit instead. Else NULL. */
    const Family *by_log_odds;
    /* The responses of a mixture, each after its weight; or the one that is `censored`, before its two ends. */
    const PartPlace *parts;
    int part_count;
    bool censored;

    /* NULL, or turns the nodes of the `count` arguments that a study writes into those that the family holds, which may
     * be one more. Returns how many. */
    int (*hold)(Builder *builder, int *arguments, int count);
    /* The node of the mean of y. NULL if no formula gives it. */
    int (*mean_node)(const Family *family, Builder *builder, const int *arguments, int count);

    /* Why these arguments are not allowed, or NULL. A scale of 0 is allowed in a truth alone. */
    const char *(*objection)(Response response, bool in_truth);
    /* -INFINITY outside the support. At the end of a censored response it is a log chance. */
    double (*log_density)(Response response, double y);
    /* NULL, or what response_log_peak returns. */
    double (*log_peak)(Response response);
    /* The draw that a uniform number in (0, 1) stands for. */
    double (*transform)(Response response, double uniform);
    void (*moments)(Response response, double *mean, double *variance);
    /* -INFINITY for a continuous response with no noise. */
    double (*entropy)(Response response);
    /* A rule for expectations over y, of at most MAX_OUTCOMES nodes. `order` is the number of Gauss nodes that a normal
     * response should get; other families choose their own. */
    size_t (*rule)(Response response, int order, double *values, double *weights);
    /* The greatest count. NULL if there is none. */
    double (*greatest)(Response response);
    /* For each argument, a change that makes a modest difference; 0 if it cannot move a little. */
    void (*units)(Response response, double *units);

    /* The location on its natural scale (the mean, log odds or log mean), which may be infinite, and roughly the Fisher
     * information about it. Returns how many there are: 1, or if y is unordered a logit for each class. */
    int (*location)(Response response, double *locations, double *informations);
    /* Fills the arguments of the same response with each location moved. They may be its own. */
    void (*shift)(Response response, const double *by, double *arguments);
    /* The scale of the noise about the location, and the arguments with it multiplied. NULL if y is discrete. */
    double (*scale)(Response response);
    void (*widen)(Response response, double factor, double *arguments);
    /* 1 / degrees of freedom. NULL unless the tails are Student's. */
    double (*heaviness)(Response response);

    /* These work on blocks. This one: would a model have no objection to any item? */
    bool (*block_valid)(const ResponseBlock *block);
    void (*block_log_density)(const ResponseBlock *block, double y, double *out);
    /* sums += Σ weight × log density, over the outcomes, to single precision or better. NaN for an invalid item. */
    void (*block_add_log_likelihood)(const ResponseBlock *block, const Outcomes *outcomes, double *sums);
    void (*block_mean)(const ResponseBlock *block, double *out);

    /* For a family whose outcomes may be few enough to list; else NULL. The count is 0 if they are not. */
    int (*listed_outcomes)(const ResponseBlock *block);
    /* The chance of outcome k for item i goes to out[k × BLOCK + i]. */
    void (*block_probabilities)(const ResponseBlock *block, double *out);

    /* See family/shared.h. NULL if the outcomes can always be listed, or the response has parts. */
    const struct Mixing *mixing;
    /* The same. NULL if y is discrete, or the response has parts. */
    const struct Tails *tails;
    /* See family/single.h. NULL for most. */
    const struct SinglePrecision *single;
    /* See family/loss.h. NULL, or a quicker way to the best fit than differences of the log density. */
    const struct Loss *loss;
};

static inline double clamp_chance(double chance) {
    if (chance < 0)
        return 0;
    return chance > 1 ? 1 : chance;
}

/* What conjugate posteriors predict. */
extern const Family normal_family, student_t_family;
extern const Family bernoulli_family, bernoulli_logit_family, binomial_family, poisson_family, categorical_logit_family;

/* Σ weight × log density over the outcomes. */
double response_log_likelihood(Response response, const Outcomes *outcomes);

/* What a density of y has lost to the stretching of its axis: log y for a positive family, whose location is that of
 * log y, and otherwise 0. */
double response_log_jacobian(const Family *family, double y);
/* About the greatest log density on that axis. For a discrete response it is 0, which bounds every log chance. */
double response_log_peak(Response response);

/* 1 / degrees of freedom, or 0 unless the tails are Student's. */
double response_heaviness(Response response);

/* These look into the parts too: the first holds if it does of any, and the second if it does of all. */
bool family_counts_trials(const Family *family);
bool family_has_normal_tails(const Family *family);

/* `arguments` has room for the response's. */
static inline Response block_item(const ResponseBlock *block, size_t item, double *arguments) {
    for (int a = 0; a < block->argument_count; a++)
        arguments[a] = block->arguments[a].values[item];
    return (Response){block->family, block->argument_count, arguments};
}

/* The chance of a continuous value, not a censored one, between the ends. */
double chance_between(Response response, Range ends);

/* For a family of counts that has a Mixing: its log density, carried on smoothly between whole numbers. */
double count_log_density_between(Response response, double y);

/* The least and the greatest y. An argument may be NaN, for unknown. */
Range response_range(Response response);

/* The rule of a continuous family at location 0, for the shape last seen. Starts zeroed. */
typedef struct {
    const Family *family;
    int order;
    double shape, values[MAX_OUTCOMES], weights[MAX_OUTCOMES];
    size_t count;
} RuleCache;

/* The family's rule, in the caller's arrays of MAX_OUTCOMES, and its moments. */
Outcomes response_outcomes(Response response, int order, RuleCache *cache, double *values, double *weights);
