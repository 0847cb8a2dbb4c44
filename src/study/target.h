/* Draws from the target distribution of inputs, and fixed sets of points that stand for it. */
#pragma once

#include "stats/stream.h"
#include "study/study.h"

typedef struct {
    Points points;
    const double *weights; /* they sum to 1 */
} Rule;

void rule_moments(const Rule *rule, int input, double *mean, double *variance);

typedef struct {
    const InputSpace *space;
    double *cumulative; /* of a table's weights */
} Target;

Target target_make(const InputSpace *space, Arena *arena);

/* Fills x, and returns the table row, or SIZE_MAX if the target is no table. */
size_t target_draw(const Target *target, Stream *stream, double *x);

/* `count` equally weighted points spread evenly over the target: quantiles in rising order for one input, Sobol points
 * for several, evenly spaced rows of a table. */
Points target_spread(const Target *target, size_t count, Arena *arena);

/* The target itself if it has at most `limit` distinct points; else target_spread with `limit` points. */
Rule target_rule(const Target *target, size_t limit, Arena *arena);

/* For averages of any formula: Gauss nodes in the probability of a single continuous input, else target_rule. */
Rule target_average_rule(const InputSpace *space, Arena *arena);

/* The point masses of one input. Their weights sum to 1 only if it is discrete. */
Rule marginal_atoms(const Distribution *marginal, Arena *arena);
/* Crosses a rule for each input, the last varying fastest. */
Rule rule_product(const Rule *factors, int dimension, Arena *arena);
