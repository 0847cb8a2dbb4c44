/* The rows of the table of families, and what their files share. */
#pragma once

#include <math.h>

#include "family/family.h"

/* An outcome less likely than this is left out of a rule. */
#define NEGLIGIBLE_CHANCE 1e-12

/* A chance may pass 0 or 1 by this much, as rounding alone makes `g + (1 - g)` do. */
#define CHANCE_ROUNDING 1e-14

/* Plain lgamma writes a global, which threads would race for. */
static inline double log_gamma(double value) {
    return lgamma_r(value, &(int){0});
}

/* Is every value of the argument between these, inclusive? */
bool argument_within(const ResponseBlock *block, int argument, double least, double greatest);

/* Sets sums[i] to NaN for each item that a model would object to. */
void spoil_invalid(const Family *family, const ResponseBlock *block, double *sums);

/* sums += Σ weight × log density, one outcome at a time. */
void add_each_outcome(const Family *family, const ResponseBlock *block, const Outcomes *outcomes, double *sums);

/* out += count × log(chance), where 0 × log 0 is 0. If `complement`, of 1 - chance. */
void add_log_chance(const ResponseBlock *block, const double *chances, bool complement, double count, double *out);

void copy_first_argument(const ResponseBlock *block, double *out);
const char *chance_objection(double chance);
bool is_count(double y);

/* For a family of counts from 0 to `greatest`, which may be infinite. */
Extent count_extent(Response response, double greatest);
size_t count_rule(Response response, int order, double *values, double *weights);
double count_entropy(Response response);
double count_transform(Response response, double uniform);

/* For a binary response (one argument) or a choice among categories (an argument each). */
double listed_transform(Response response, double uniform);
size_t listed_rule(Response response, int order, double *values, double *weights);
void listed_moments(Response response, double *mean, double *variance);
double listed_entropy(Response response);
int two_outcomes(const ResponseBlock *block);

/* Splits the weight of a binary response's outcomes. False if there is one that no binary response can show. */
bool count_heads(const Outcomes *outcomes, double *heads, double *tails);
void fill_block(const ResponseBlock *block, double value, double *out);
