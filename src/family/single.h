/* The commonest responses in single precision, which is about three times as quick. It serves a response in which the
 * parameters enter one argument: the mean of a normal one, or the chance or logit of a success. */
#pragma once

#include "family/family.h"

/* The most error allowed in that argument: in sds, in log odds, or as a share of the lesser of the two chances. */
#define SINGLE_TOLERANCE 1e-3
/* A rounding changes a number by at most this share. */
#define SINGLE_ROUNDING 0x1p-24
/* Single precision holds its square. */
#define LEAST_PRODUCT 1e-18

typedef struct {
    const Kernels *kernels;
    size_t count;
    const float *values; /* of that argument, by item */
    Range range;
    double constant; /* the other argument, which is the number of trials or the sd; 1 if there is none */
    double error;    /* in the units of SINGLE_TOLERANCE */
} SingleBlock;

typedef struct SinglePrecision {
    int argument;
    /* Sets the block's error, given the greatest that was seen in a value, and the error of its least value as a share
     * of that. False if the block cannot be trusted, or is invalid. */
    bool (*judge)(SingleBlock *block, double error, double share_of_least);
    /* sums += each item's log likelihood. False, with nothing done, if the errors would add up to too much. */
    bool (*add_log_likelihood)(const SingleBlock *block, const Outcomes *outcomes, double *sums);
    /* NULL, or products *= each item's likelihood, which for a few outcomes takes less time than its logarithm. Returns
     * a lower bound on the factors, or 0, with nothing done, unless that is at least LEAST_PRODUCT. */
    double (*multiply_likelihood)(const SingleBlock *block, const Outcomes *outcomes, float *products);
    /* NULL, or the weighted sum of the means of y; NaN if single precision will not do. `scratch` has room for the
     * items. */
    double (*weighted_mean)(const SingleBlock *block, Masses masses, float *scratch);
} SinglePrecision;

/* Does every logit in the range expect these many successes and failures so surely that it loses next to nothing? */
bool logits_foresee(Range logits, double successes, double failures);

extern const SinglePrecision single_normal, single_chance, single_logit, single_binomial_chance, single_binomial_logit;
