/* poisson(rate) */
#include <float.h>
#include <math.h>

#include "family/loss.h"
#include "family/shared.h"

static const char *objection(Response response, bool in_truth) {
    double rate = response.arguments[0];
    if (in_truth && rate > 1e12)
        return "the rate of a truth must be at most 1e12";
    return rate >= 0 && isfinite(rate) ? NULL : "the rate must be a finite number, 0 or more";
}

static double log_base(Response response, double y) {
    (void)response;
    return y > HUGE_COUNT ? 0 : -log_factorial(y);
}

static double log_density(Response response, double y) {
    double rate = response.arguments[0];
    if (!is_count(y))
        return -INFINITY;
    if (y > HUGE_COUNT)
        return log_poisson(y, rate);
    return (y > 0 ? y * log(rate) : 0) - rate - log_factorial(y);
}

static void moments(Response response, double *mean, double *variance) {
    *mean = *variance = response.arguments[0];
}

static bool block_valid(const ResponseBlock *block) {
    return argument_within(block, 0, 0, DBL_MAX);
}

static void block_add_log_likelihood(const ResponseBlock *block, const Outcomes *outcomes, double *sums) {
    if (outcomes->mean > HUGE_COUNT) {
        add_each_item(block, outcomes, sums);
        return;
    }
    double events = 0, base = 0;
    for (size_t k = 0; k < outcomes->count; k++) {
        events += outcomes->weights[k] * outcomes->values[k];
        base -= is_count(outcomes->values[k]) ? outcomes->weights[k] * log_factorial(outcomes->values[k]) : INFINITY;
    }
    block->kernels->scale_shift(block->count, sums, 1, base, sums);
    block->kernels->accumulate(block->count, block->arguments[0].values, -outcomes->total, sums);
    add_log_chance(block, block->arguments[0].values, false, events, sums);
    spoil_invalid(block, sums);
}

static Extent extent(Response response) {
    return count_extent(response, INFINITY);
}

/* The standard deviation, or near 0, where the ratio is what counts, a share of the rate. */
static double resolution(double rate) {
    rate += 1e-9;
    return rate > 4 ? sqrt(rate) : rate / 2;
}

static void block_resolution(const ResponseBlock *block, double *out) {
    for (size_t i = 0; i < block->count; i++)
        out[i] = resolution(block->arguments[0].values[i]);
}

static void log_densities(Response response, const Kernels *kernels, size_t count, const double *y, double *out) {
    double rate = fmax(response.arguments[0], 1e-300);
    kernels->scale_shift(count, y, log(rate), -rate, out);
    for (size_t k = count; k-- > 0 && y[k] > HUGE_COUNT;)
        out[k] = log_poisson(y[k], rate);
}

static const Mixing mixing = {.location = 0,
                              .scale = -1,
                              .shape = -1,
                              .locations = {0, DBL_MAX},
                              .extent = extent,
                              .block_resolution = block_resolution,
                              .log_base = log_base,
                              .log_densities = log_densities};

static void units(Response response, double *out) {
    out[0] = resolution(response.arguments[0]);
}

static int location(Response response, double *locations, double *informations) {
    *locations = log(response.arguments[0]);
    *informations = response.arguments[0];
    return 1;
}

static void shift(Response response, const double *by, double *arguments) {
    arguments[0] = response.arguments[0] * exp(*by);
}

static double loss_sum(const LossBlock *block) {
    const double *rate = loss_argument(block, 0);
    double logs[BLOCK], sum = 0;
    block->response.kernels->log(block->response.count, rate, logs);
    for (size_t i = 0; i < block->response.count; i++) {
        if (block->outcomes[i].mean > HUGE_COUNT) {
            sum += block->weights[i] * site_loss(block, i);
            continue;
        }
        const Tally *tally = tally_at(block, i, INFINITY);
        sum += block->weights[i] *
               (tally->constant + rate[i] - unless_negligible(with_barrier(block, tally->yes, rate[i]), logs[i]));
    }
    return sum;
}

static void loss_slopes(const LossBlock *block, double *gradient, double *curvature) {
    const double *rate = loss_argument(block, 0);
    for (size_t i = 0; i < block->response.count; i++) {
        double ratio = unless_negligible(with_barrier(block, tally_at(block, i, INFINITY)->yes, rate[i]), 1 / rate[i]);
        gradient[i] = 1 - ratio;
        curvature[i] = (block->barrier > 0 ? ratio : 1) / at_least(rate[i], LEAST_VARIANCE);
    }
}

static const Loss loss = {loss_sum, loss_slopes, .convex = true, .has_edge = true};

const Family poisson_family = {
    .name = "poisson",
    .discrete = true,
    .mean_node = first_argument_node,
    .objection = objection,
    .log_density = log_density,
    .transform = count_transform,
    .moments = moments,
    .entropy = count_entropy,
    .rule = count_rule,
    .block_valid = block_valid,
    .block_log_density = log_density_as_likelihood,
    .block_add_log_likelihood = block_add_log_likelihood,
    .block_mean = copy_first_argument,
    .mixing = &mixing,
    .units = units,
    .location = location,
    .shift = shift,
    .loss = &loss,
};
