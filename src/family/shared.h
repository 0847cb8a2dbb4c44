/* What the families' files share. */
#pragma once

#include <math.h>

#include "family/family.h"
#include "stats/gamma.h"

/* An outcome less likely than this is left out of a rule. */
#define NEGLIGIBLE_CHANCE 1e-12

/* A positive model is not held to a share this small of a truth that lies below 0, which no risk's rule reaches. */
#define NEGLIGIBLE_NEGATIVES 1e-7

/* A chance may pass 0 or 1 by this much, as rounding alone makes `g + (1 - g)` do. */
#define CHANCE_ROUNDING 1e-14

/* Past this count a log chance takes its saddle-point form, since the terms of the plain one would cancel. */
#define HUGE_COUNT 1e6

/* Where a response has its mass, for integrating over y, or over log y if it is positive. */
typedef struct {
    double from, to;
    double resolution; /* the density is smooth over this distance */
    int tail_octaves;  /* how many more doublings of the distance a heavy tail reaches */
    bool graded;       /* of counts: near 0 they are smooth only over a share of the distance from it */
} Extent;

/* What it takes for a family to be a component of a predictive distribution. */
typedef struct Mixing {
    int location, scale, shape; /* which argument is which; -1 if there is none */
    Range locations;            /* of a count: what the location is held within */
    Extent (*extent)(Response response);
    /* For each item, a change of location small enough to make a modest difference. */
    void (*block_resolution)(const ResponseBlock *block, double *out);
    /* NULL, or the part of the log density that the location does not enter. It takes fractional y too. */
    double (*log_base)(Response response, double y);
    /* The log density at many rising y, less log_base. */
    void (*log_densities)(Response response, const Kernels *kernels, size_t count, const double *y, double *out);
} Mixing;

/* What it takes for a continuous family to be censored, or part of a mixture. */
typedef struct Tails {
    /* The log chance of a value below y, or above it. */
    double (*log_tail)(Response response, double y, bool upper);
    /* NULL, or the same on vectors. */
    void (*block_log_tail)(const ResponseBlock *block, double y, bool upper, double *out);
    /* The quantile at the probability Φ(score). NULL for a mixture. */
    double (*at_score)(Response response, double score);
    /* The integral of y^power × the density between the ends, for a power of 1 or 2. */
    double (*partial_moment)(Response response, Range ends, int power);
    /* NULL, or E[max(y - Y, 0)] on vectors, from which the mean of a censored response follows. */
    void (*block_shortfall)(const ResponseBlock *block, double y, double *out);
    /* NULL unless y is bounded. Fills in rising values from its least to its greatest, between which the density is
     * smooth: at most `panels` + 3 of them. Returns how many. Such a family needs no `at_score`. */
    size_t (*edges)(Response response, int panels, double *edges);
} Tails;

/* A lognormal response has this of its logarithm. */
extern const Mixing normal_mixing;

/* Is every value of the argument between these, inclusive? */
bool argument_within(const ResponseBlock *block, int argument, double least, double greatest);

/* The logarithms of an argument, which are put in `scratch` unless the block has them. */
static inline const double *argument_logs(const ResponseBlock *block, int argument, double *scratch) {
    if (block->arguments[argument].logs)
        return block->arguments[argument].logs;
    block->kernels->log(block->count, block->arguments[argument].values, scratch);
    return scratch;
}

/* Sets sums[i] to NaN for each item that a model would object to. */
void spoil_invalid(const ResponseBlock *block, double *sums);

/* sums += Σ weight × log density, one outcome at a time. */
void add_each_outcome(const ResponseBlock *block, const Outcomes *outcomes, double *sums);

/* The same, one item at a time, for what is too rare to be worth vectors. */
void add_each_item(const ResponseBlock *block, const Outcomes *outcomes, double *sums);

/* The log density, by way of the family's block_add_log_likelihood. */
void log_density_as_likelihood(const ResponseBlock *block, double y, double *out);

/* Brings one more value into the total, mean and variance. */
static inline void add_to_moments(Outcomes *outcomes, double value, double weight) {
    outcomes->total += weight;
    double share = weight > 0 ? weight / outcomes->total : 0, offset = value - outcomes->mean;
    outcomes->mean += share * offset;
    outcomes->variance = (1 - share) * (outcomes->variance + share * offset * offset);
}

/* out += count × log(chance), where 0 × log 0 is 0. If `complement`, of 1 - chance. */
void add_log_chance(const ResponseBlock *block, const double *chances, bool complement, double count, double *out);

void copy_first_argument(const ResponseBlock *block, double *out);
const char *chance_objection(double chance);
bool is_count(double y);

/* Returns `arguments`, which may be the response's own. */
double *copy_arguments(Response response, double *arguments);
int first_argument_node(const Family *family, Builder *builder, const int *arguments, int count);
/* The chance whose logit is `by` more. */
double shifted_chance(double chance, double by);

static inline double logistic(double z) {
    return z >= 0 ? 1 / (1 + exp(-z)) : exp(z) / (1 + exp(z));
}

static inline double log_logistic(double z) {
    return (z < 0 ? z : 0) - (fabs(z) > 700 ? 0 : log1p(exp(-fabs(z))));
}

/* sums += yes × log σ(z) + no × log σ(-z), in double precision, where 0 × ∞ is 0. */
void add_log_logistics(const ResponseBlock *block, const double *z, double yes, double no, double *sums);

/* For a family whose Mixing names its location, on the natural scale, and its scale. */
void shift_location(Response response, const double *by, double *arguments);
double scale_argument(Response response);
void widen_scale(Response response, double factor, double *arguments);

/* The total, mean and variance of log y, with no values. The mean is -INFINITY if some y is not above 0. */
Outcomes log_moments(const Outcomes *outcomes);
void block_log_tail(const ResponseBlock *block, double y, bool upper, double *out);
/* log(Φ(to) - Φ(from)), in either tail. */
double log_phi_between(double from, double to);
/* The trapezoid rule over normal scores, up to this one, with nodes as far apart as those of Gauss's of this order. */
size_t score_rule(Response response, double order, double greatest_score, double *values, double *weights);
/* From a fine rule of the family's own. */
double entropy_by_rule(Response response);

/* For a family of counts from 0 to `greatest`, which may be infinite. */
Extent count_extent(Response response, double greatest);
size_t count_rule(Response response, int order, double *values, double *weights);
double count_entropy(Response response);
double count_transform(Response response, double uniform);

extern const Family bernoulli_by_log_odds;

/* For a binary response (one argument) or a choice among categories (an argument each). */
double listed_transform(Response response, double uniform);
size_t listed_rule(Response response, int order, double *values, double *weights);
void listed_moments(Response response, double *mean, double *variance);
double listed_entropy(Response response);
double listed_greatest(Response response);
void logit_units(Response response, double *units);
void binary_probabilities(const ResponseBlock *block, double *out);
int two_outcomes(const ResponseBlock *block);

/* Splits the weight of a binary response's outcomes. False if there is one that no binary response can show. */
bool count_heads(const Outcomes *outcomes, double *heads, double *tails);
void fill_block(const ResponseBlock *block, double value, double *out);
