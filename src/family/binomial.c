/* binomial(n, p) */
#include <math.h>

#include "family/loss.h"
#include "family/shared.h"

enum { TRIALS, CHANCE };

static const char *objection(Response response, bool in_truth) {
    (void)in_truth;
    if (!is_count(response.arguments[TRIALS]))
        return "n must be a whole number, 0 or more";
    return chance_objection(response.arguments[CHANCE]);
}

static double log_choose(double n, double y) {
    return y > n ? -INFINITY : log_gamma(n + 1) - log_gamma(y + 1) - log_gamma(n - y + 1);
}

static double log_density(Response response, double y) {
    double n = response.arguments[TRIALS], p = clamp_chance(response.arguments[CHANCE]);
    if (!is_count(y) || y > n)
        return -INFINITY;
    return log_choose(n, y) + (y > 0 ? y * log(p) : 0) + (y < n ? (n - y) * log1p(-p) : 0);
}

static void moments(Response response, double *mean, double *variance) {
    double p = clamp_chance(response.arguments[CHANCE]);
    *mean = response.arguments[TRIALS] * p;
    *variance = *mean * (1 - p);
}

static bool block_valid(const ResponseBlock *block) {
    const Column *trials = &block->arguments[TRIALS];
    for (size_t i = 0; i < (trials->uniform ? 1 : block->count); i++)
        if (!is_count(trials->values[i]))
            return false;
    return argument_within(block, CHANCE, -CHANCE_ROUNDING, 1 + CHANCE_ROUNDING);
}

/* sums += the log likelihood, where all items have one n: two logarithms serve any number of outcomes. */
static void add_with_shared_trials(const ResponseBlock *block, const Outcomes *outcomes, double *sums) {
    double n = block->arguments[TRIALS].values[0], successes = 0, failures = 0, base = 0;
    for (size_t k = 0; k < outcomes->count; k++) {
        double y = outcomes->values[k], weight = outcomes->weights[k];
        if (!is_count(y) || y > n) {
            fill_block(block, -INFINITY, sums);
            return;
        }
        successes += weight * y;
        failures += weight * (n - y);
        base += weight * log_choose(n, y);
    }
    block->kernels->scale_shift(block->count, sums, 1, base, sums);
    add_log_chance(block, block->arguments[CHANCE].values, false, successes, sums);
    add_log_chance(block, block->arguments[CHANCE].values, true, failures, sums);
}

static void block_log_density(const ResponseBlock *block, double y, double *out) {
    if (block->arguments[TRIALS].uniform) {
        double one = 1;
        fill_block(block, 0, out);
        add_with_shared_trials(block, &(Outcomes){1, &y, &one, 1, y, 0}, out);
        return;
    }
    for (size_t i = 0; i < block->count; i++) {
        double arguments[] = {block->arguments[TRIALS].values[i], block->arguments[CHANCE].values[i]};
        out[i] = log_density((Response){&binomial_family, 2, arguments}, y);
    }
}

static void block_add_log_likelihood(const ResponseBlock *block, const Outcomes *outcomes, double *sums) {
    if (block->arguments[TRIALS].uniform) {
        add_with_shared_trials(block, outcomes, sums);
        spoil_invalid(block, sums);
    } else {
        add_each_outcome(block, outcomes, sums);
    }
}

static void block_mean(const ResponseBlock *block, double *out) {
    block->kernels->multiply(block->count, block->arguments[TRIALS].values, block->arguments[CHANCE].values, out);
}

static int listed_outcomes(const ResponseBlock *block) {
    double n = block->arguments[TRIALS].values[0];
    return block->arguments[TRIALS].uniform && is_count(n) && n < MAX_LISTED_OUTCOMES ? (int)n + 1 : 0;
}

/* C(n, k) p^k on the way up and (1 - p)^(n - k) on the way down: no logarithms, and no division by a chance of 0. */
static void block_probabilities(const ResponseBlock *block, double *out) {
    const Kernels *kernels = block->kernels;
    size_t n = (size_t)block->arguments[TRIALS].values[0], count = block->count;
    double p[BLOCK], q[BLOCK], power[BLOCK];
    for (size_t i = 0; i < count; i++) {
        p[i] = clamp_chance(block->arguments[CHANCE].values[i]);
        q[i] = 1 - p[i];
    }
    fill_block(block, 1, out);
    for (size_t k = 1; k <= n; k++)
        kernels->multiply(count, out + (k - 1) * BLOCK, p, out + k * BLOCK);
    fill_block(block, 1, power);
    for (size_t k = n; k-- > 0;) {
        kernels->multiply(count, power, q, power);
        kernels->scale_shift(count, power, (double)(k + 1) / (double)(n - k), 0, power);
        kernels->multiply(count, out + k * BLOCK, power, out + k * BLOCK);
    }
}

static Extent extent(Response response) {
    return count_extent(response, response.arguments[TRIALS]);
}

/* The standard error of p, or near either end, where the ratio is what counts, the distance to that end. */
static double resolution(double trials, double p) {
    double n = trials + 1, room = (p < 0.5 ? p : 1 - p) + 1e-9 / n, error = sqrt(room / (2 * n));
    return error < room / 2 ? error : room / 2;
}

static void block_resolution(const ResponseBlock *block, double *out) {
    for (size_t i = 0; i < block->count; i++)
        out[i] = resolution(block->arguments[TRIALS].values[i], block->arguments[CHANCE].values[i]);
}

static double log_base(Response response, double y) {
    return log_choose(response.arguments[TRIALS], y);
}

static void log_densities(Response response, const Kernels *kernels, size_t count, const double *y, double *out) {
    double p = fmin(fmax(response.arguments[CHANCE], 1e-300), 1 - 0x1p-53);
    kernels->scale_shift(count, y, log(p) - log1p(-p), response.arguments[TRIALS] * log1p(-p), out);
}

static const Mixing mixing = {.location = CHANCE,
                              .scale = -1,
                              .shape = TRIALS,
                              .extent = extent,
                              .block_resolution = block_resolution,
                              .log_base = log_base,
                              .log_densities = log_densities};

static int mean_node(const Family *family, Builder *builder, const int *arguments, int count) {
    (void)family, (void)count;
    return builder_binary(builder, OP_MULTIPLY, arguments[TRIALS], arguments[CHANCE]);
}

static double greatest(Response response) {
    return response.arguments[TRIALS];
}

static void units(Response response, double *out) {
    out[TRIALS] = 0;
    out[CHANCE] = resolution(response.arguments[TRIALS], response.arguments[CHANCE]);
}

static int location(Response response, double *locations, double *informations) {
    double p = clamp_chance(response.arguments[CHANCE]);
    *locations = log(p) - log1p(-p);
    *informations = response.arguments[TRIALS] * p * (1 - p);
    return 1;
}

static void shift(Response response, const double *by, double *arguments) {
    copy_arguments(response, arguments)[CHANCE] = shifted_chance(response.arguments[CHANCE], *by);
}

const Family binomial_family = {
    .name = "binomial",
    .discrete = true,
    .counts_trials = true,
    .by_log_odds = &binomial_family,
    .mean_node = mean_node,
    .objection = objection,
    .log_density = log_density,
    .transform = count_transform,
    .moments = moments,
    .entropy = count_entropy,
    .rule = count_rule,
    .block_valid = block_valid,
    .block_log_density = block_log_density,
    .block_add_log_likelihood = block_add_log_likelihood,
    .block_mean = block_mean,
    .listed_outcomes = listed_outcomes,
    .block_probabilities = block_probabilities,
    .mixing = &mixing,
    .greatest = greatest,
    .units = units,
    .location = location,
    .shift = shift,
    .loss = &chance_loss,
};
