/* bernoulli(p) */
#include <math.h>

#include "family/families.h"

static const char *objection(Response response, bool in_truth) {
    (void)in_truth;
    return chance_objection(response.arguments[0]);
}

static double log_density(Response response, double y) {
    double p = clamp_chance(response.arguments[0]);
    return y == 1 ? log(p) : y == 0 ? log1p(-p) : -INFINITY;
}

static bool block_valid(const ResponseBlock *block) {
    return argument_within(block, 0, -CHANCE_ROUNDING, 1 + CHANCE_ROUNDING);
}

static void block_log_density(const ResponseBlock *block, double y, double *out) {
    fill_block(block, y == 0 || y == 1 ? 0 : -INFINITY, out);
    add_log_chance(block, block->arguments[0].values, y == 0, 1, out);
}

static void block_add_log_likelihood(const ResponseBlock *block, const Outcomes *outcomes, double *sums) {
    double heads = 0, tails = 0;
    if (!count_heads(outcomes, &heads, &tails))
        fill_block(block, -INFINITY, sums);
    add_log_chance(block, block->arguments[0].values, false, heads, sums);
    add_log_chance(block, block->arguments[0].values, true, tails, sums);
    spoil_invalid(&bernoulli_family, block, sums);
}

const Family bernoulli_family = {
    .name = "bernoulli",
    .discrete = true,
    .binary = true,
    .objection = objection,
    .log_density = log_density,
    .transform = listed_transform,
    .moments = listed_moments,
    .entropy = listed_entropy,
    .rule = listed_rule,
    .block_valid = block_valid,
    .block_log_density = block_log_density,
    .block_add_log_likelihood = block_add_log_likelihood,
    .block_mean = copy_first_argument,
    .listed_outcomes = two_outcomes,
};
