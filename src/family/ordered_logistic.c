/* ordered_logistic(z, c1, c2, ...): P(y > k) = logistic(z - c[k + 1]).
 *
 * Between two cutpoints the difference of two logistics is a product, in which nothing cancels:
 * logistic(z - lower) × logistic(upper - z) × (1 - exp(lower - upper)). */
#include <float.h>

#include "family/shared.h"

static const char *objection(Response response, bool in_truth) {
    (void)in_truth;
    const double *a = response.arguments;
    if (!isfinite(a[0]))
        return "z must be a finite number";
    for (int k = 1; k < response.argument_count; k++) {
        if (!isfinite(a[k]))
            return "each cutpoint must be a finite number";
        if (k > 1 && a[k] < a[k - 1])
            return "the cutpoints must be in rising order";
    }
    return NULL;
}

static double log_density(Response response, double y) {
    if (!is_count(y) || y >= response.argument_count)
        return -INFINITY;
    const double *a = response.arguments;
    int k = (int)y;
    bool has_lower = k > 0, has_upper = k + 1 < response.argument_count;
    return (has_lower ? log_logistic(a[0] - a[k]) : 0) + (has_upper ? log_logistic(a[k + 1] - a[0]) : 0) +
           (has_lower && has_upper ? log(-expm1(a[k] - a[k + 1])) : 0);
}

static int mean_node(const Family *family, Builder *builder, const int *arguments, int count) {
    (void)family;
    int sum = builder_constant(builder, 0);
    for (int k = 1; k < count; k++) {
        int lead = builder_binary(builder, OP_SUBTRACT, arguments[0], arguments[k]);
        sum = builder_binary(builder, OP_ADD, sum, builder_unary(builder, OP_LOGISTIC, lead));
    }
    return sum;
}

/* Near a neighbour, what counts of a cutpoint is the gap. */
static void units(Response response, double *out) {
    logit_units(response, out);
    for (int k = 2; k < response.argument_count; k++) {
        double gap = response.arguments[k] - response.arguments[k - 1] + 1e-6;
        out[k - 1] = fmin(out[k - 1], gap);
        out[k] = fmin(out[k], gap);
    }
}

/* The Fisher information of the cumulative logit is (1 - Σ chance³) / 3. */
static int location(Response response, double *locations, double *informations) {
    double cubes = 0;
    for (int k = 0; k < response.argument_count; k++)
        cubes += exp(3 * log_density(response, k));
    *locations = response.arguments[0];
    *informations = fmax(1 - cubes, 0) / 3;
    return 1;
}

static void shift(Response response, const double *by, double *arguments) {
    copy_arguments(response, arguments)[0] += *by;
}

/* out = argument a - argument b */
static void difference(const ResponseBlock *block, int a, int b, double *out) {
    block->kernels->subtract(block->count, block->arguments[a].values, block->arguments[b].values, out);
}

static bool block_valid(const ResponseBlock *block) {
    double gaps[BLOCK];
    for (int k = 0; k < block->argument_count; k++) {
        if (!argument_within(block, k, -DBL_MAX, DBL_MAX))
            return false;
        if (k < 2 || (block->arguments[k].uniform && block->arguments[k - 1].uniform &&
                      block->arguments[k].values[0] >= block->arguments[k - 1].values[0]))
            continue;
        difference(block, k, k - 1, gaps);
        if (block->kernels->range(block->count, gaps).least < 0)
            return false;
    }
    return true;
}

/* out = 1 - exp(c[k] - c[k + 1]) */
static void gap_factors(const ResponseBlock *block, int k, double *out) {
    const Column *lower = &block->arguments[k], *upper = &block->arguments[k + 1];
    if (lower->uniform && upper->uniform) {
        fill_block(block, -expm1(lower->values[0] - upper->values[0]), out);
        return;
    }
    difference(block, k, k + 1, out);
    run_unary(block->kernels->doubles[EACH_EXPM1], block->count, out, out);
    block->kernels->scale_shift(block->count, out, -1, 0, out);
}

static void block_add_log_likelihood(const ResponseBlock *block, const Outcomes *outcomes, double *sums) {
    int count = block->argument_count;
    double weights[MAX_LISTED_OUTCOMES] = {0}, terms[BLOCK];
    for (size_t o = 0; o < outcomes->count; o++) {
        if (is_count(outcomes->values[o]) && outcomes->values[o] < count)
            weights[(int)outcomes->values[o]] += outcomes->weights[o];
        else
            fill_block(block, -INFINITY, sums);
    }
    for (int k = 1; k < count; k++) {
        if (weights[k] + weights[k - 1] == 0)
            continue;
        difference(block, 0, k, terms);
        block->kernels->add_log_logistic(block->count, terms, weights[k], weights[k - 1], sums);
        if (k + 1 < count && weights[k] > 0) {
            gap_factors(block, k, terms);
            add_log_chance(block, terms, false, weights[k], sums);
        }
    }
    spoil_invalid(block, sums);
}

static void block_mean(const ResponseBlock *block, double *out) {
    double above[BLOCK];
    fill_block(block, 0, out);
    for (int k = 1; k < block->argument_count; k++) {
        difference(block, 0, k, above);
        block->kernels->logistic(block->count, above, above);
        block->kernels->add(block->count, out, above, out);
    }
}

static int listed_outcomes(const ResponseBlock *block) {
    return block->argument_count;
}

static void block_probabilities(const ResponseBlock *block, double *out) {
    const Kernels *kernels = block->kernels;
    double factors[BLOCK];
    fill_block(block, 1, out);
    for (int k = 1; k < block->argument_count; k++, out += BLOCK) {
        difference(block, k, 0, factors);
        kernels->logistic(block->count, factors, factors);
        kernels->multiply(block->count, out, factors, out);
        if (k > 1) {
            gap_factors(block, k - 1, factors);
            kernels->multiply(block->count, out, factors, out);
        }
        difference(block, 0, k, out + BLOCK);
        kernels->logistic(block->count, out + BLOCK, out + BLOCK);
    }
}

const Family ordered_logistic_family = {
    .name = "ordered_logistic",
    .discrete = true,
    .mean_node = mean_node,
    .objection = objection,
    .log_density = log_density,
    .transform = listed_transform,
    .moments = listed_moments,
    .entropy = listed_entropy,
    .rule = listed_rule,
    .greatest = listed_greatest,
    .units = units,
    .location = location,
    .shift = shift,
    .block_valid = block_valid,
    .block_log_density = log_density_as_likelihood,
    .block_add_log_likelihood = block_add_log_likelihood,
    .block_mean = block_mean,
    .listed_outcomes = listed_outcomes,
    .block_probabilities = block_probabilities,
};
