/* normal(mean, sd) */
#include <float.h>
#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

#include "family/loss.h"
#include "family/shared.h"
#include "family/single.h"
#include "stats/gauss.h"

static const char *objection(Response response, bool in_truth) {
    double sd = response.arguments[1];
    if (!isfinite(response.arguments[0]))
        return "the mean must be a finite number";
    if (in_truth)
        return sd >= 0 && isfinite(sd) ? NULL : "the sd must be a finite number, 0 or more";
    return sd >= DBL_MIN && isfinite(sd) ? NULL : "the sd must be a finite number above 0";
}

static double log_density(Response response, double y) {
    double sd = response.arguments[1], z = (y - response.arguments[0]) / sd;
    return -0.5 * z * z - log(sd) - LOG_ROOT_TWO_PI;
}

static double transform(Response response, double uniform) {
    return response.arguments[0] + response.arguments[1] * gsl_cdf_ugaussian_Pinv(uniform);
}

static void moments(Response response, double *mean, double *variance) {
    *mean = response.arguments[0];
    *variance = response.arguments[1] * response.arguments[1];
}

static double entropy(Response response) {
    return log(response.arguments[1]) + LOG_ROOT_TWO_PI + 0.5;
}

static size_t rule(Response response, int order, double *values, double *weights) {
    gauss_hermite((size_t)order, values, weights);
    for (int k = 0; k < order; k++)
        values[k] = response.arguments[0] + response.arguments[1] * values[k];
    return (size_t)order;
}

static bool block_valid(const ResponseBlock *block) {
    return argument_within(block, 0, -DBL_MAX, DBL_MAX) && argument_within(block, 1, DBL_MIN, DBL_MAX);
}

/* The mean log density of values with this mean and variance, where the sd differs from item to item. */
static void mean_log_density(const ResponseBlock *block, double mean, double variance, double *out) {
    const double *means = block->arguments[0].values, *sds = block->arguments[1].values;
    const Kernels *kernels = block->kernels;
    double squares[BLOCK];
    kernels->parabola(block->count, means, mean, -0.5, -0.5 * variance, squares);
    kernels->divide(block->count, squares, sds, squares);
    kernels->divide(block->count, squares, sds, squares);
    kernels->scale_shift(block->count, argument_logs(block, 1, out), -1, -LOG_ROOT_TWO_PI, out);
    kernels->add(block->count, out, squares, out);
}

static void block_log_density(const ResponseBlock *block, double y, double *out) {
    double sd = block->arguments[1].values[0];
    if (block->arguments[1].uniform)
        block->kernels->parabola(block->count, block->arguments[0].values, y, -0.5 / (sd * sd),
                                 -log(sd) - LOG_ROOT_TWO_PI, out);
    else
        mean_log_density(block, y, 0, out);
}

/* An invalid item comes out as NaN or -inf without being looked for. */
static void block_add_log_likelihood(const ResponseBlock *block, const Outcomes *outcomes, double *sums) {
    if (block->arguments[1].uniform) {
        double sd = block->arguments[1].values[0], scale = -0.5 * outcomes->total / (sd * sd);
        block->kernels->add_parabola(block->count, block->arguments[0].values, outcomes->mean, scale,
                                     scale * outcomes->variance - outcomes->total * (log(sd) + LOG_ROOT_TWO_PI), sums);
        return;
    }
    double densities[BLOCK];
    mean_log_density(block, outcomes->mean, outcomes->variance, densities);
    block->kernels->accumulate(block->count, densities, outcomes->total, sums);
}

static Extent extent(Response response) {
    double mean = response.arguments[0], sd = response.arguments[1];
    return (Extent){mean - 6 * sd, mean + 6 * sd, .resolution = sd};
}

static void block_resolution(const ResponseBlock *block, double *out) {
    memcpy(out, block->arguments[1].values, block->count * sizeof *out);
}

static void log_densities(Response response, const Kernels *kernels, size_t count, const double *y, double *out) {
    double sd = response.arguments[1];
    kernels->scale_shift(count, y, 1 / sd, -response.arguments[0] / sd, out);
    kernels->parabola(count, out, 0, -0.5, -log(sd) - LOG_ROOT_TWO_PI, out);
}

const Mixing normal_mixing = {.location = 0,
                              .scale = 1,
                              .shape = -1,
                              .extent = extent,
                              .block_resolution = block_resolution,
                              .log_densities = log_densities};

static double log_tail(Response response, double y, bool upper) {
    double z = (y - response.arguments[0]) / response.arguments[1];
    return log_phi(upper ? -z : z);
}

static void log_tails(const ResponseBlock *block, double y, bool upper, double *out) {
    block->kernels->scale_shift(block->count, block->arguments[0].values, upper ? 1 : -1, upper ? -y : y, out);
    block->kernels->divide(block->count, out, block->arguments[1].values, out);
    block->kernels->log_phi(block->count, out, out);
}

static double at_score(Response response, double score) {
    return response.arguments[0] + response.arguments[1] * score;
}

/* At an end: the standard normal density, times z^(power - 1). */
static double edge_term(double z, int power) {
    if (fabs(z) > 40)
        return 0;
    return (power == 2 ? z : 1) * exp(-0.5 * z * z - LOG_ROOT_TWO_PI);
}

static double partial_moment(Response response, Range ends, int power) {
    double mean = response.arguments[0], sd = response.arguments[1];
    double from = (ends.least - mean) / sd, to = (ends.greatest - mean) / sd;
    double mass = exp(log_phi_between(from, to)), first = sd * (edge_term(from, 1) - edge_term(to, 1));
    if (power == 1)
        return mean * mass + first;
    return mean * (mean * mass + 2 * first) + sd * sd * (mass + edge_term(from, 2) - edge_term(to, 2));
}

/* sd × (z Φ(z) + φ(z)) */
static void block_shortfall(const ResponseBlock *block, double y, double *out) {
    const Kernels *kernels = block->kernels;
    double z[BLOCK], below[BLOCK];
    kernels->scale_shift(block->count, block->arguments[0].values, -1, y, z);
    kernels->divide(block->count, z, block->arguments[1].values, z);
    run_unary(kernels->doubles[EACH_PHI], block->count, z, below);
    kernels->parabola(block->count, z, 0, -0.5, -LOG_ROOT_TWO_PI, out);
    kernels->exp(block->count, out, out);
    kernels->multiply_add(block->count, z, below, out, out);
    kernels->multiply(block->count, out, block->arguments[1].values, out);
}

static const Tails tails = {log_tail, log_tails, at_score, partial_moment, block_shortfall, NULL};

static void units(Response response, double *out) {
    out[0] = response.arguments[1];
    out[1] = response.arguments[1] / 3;
}

static int location(Response response, double *locations, double *informations) {
    *locations = response.arguments[0];
    *informations = 1 / (response.arguments[1] * response.arguments[1]);
    return 1;
}

static double loss_sum(const LossBlock *block) {
    const double *mean = loss_argument(block, 0), *deviation = loss_argument(block, 1);
    double logs[BLOCK], sum = 0;
    bool uniform = block->response.arguments[1].uniform;
    block->response.kernels->log(uniform ? 1 : block->response.count, deviation, logs);
    for (size_t i = 0; i < block->response.count; i++) {
        const Outcomes *truth = &block->outcomes[i];
        double error = truth->mean - mean[i];
        double squares = (error * error + truth->variance) / (deviation[i] * deviation[i]);
        sum += block->weights[i] * (logs[uniform ? 0 : i] + 0.5 * (log(2 * M_PI) + squares));
    }
    return sum;
}

static void loss_slopes(const LossBlock *block, double *gradient, double *curvature) {
    const double *mean = loss_argument(block, 0), *deviation = loss_argument(block, 1);
    for (size_t i = 0; i < block->response.count; i++) {
        double inverse = 1 / deviation[i], z = (mean[i] - block->outcomes[i].mean) * inverse;
        loss_column(gradient, 0)[i] = z * inverse;
        loss_column(gradient, 1)[i] = (1 - z * z - block->outcomes[i].variance * inverse * inverse) * inverse;
        loss_column(curvature, 0)[i] = inverse * inverse;
        loss_column(curvature, 3)[i] = 2 * inverse * inverse;
    }
}

static const Loss loss = {loss_sum, loss_slopes, .convex = true};

const Family normal_family = {
    .name = "normal",
    .gaussian = true,
    .location_scale = true,
    .mean_node = first_argument_node,
    .objection = objection,
    .log_density = log_density,
    .transform = transform,
    .moments = moments,
    .entropy = entropy,
    .rule = rule,
    .block_valid = block_valid,
    .block_log_density = block_log_density,
    .block_add_log_likelihood = block_add_log_likelihood,
    .block_mean = copy_first_argument,
    .mixing = &normal_mixing,
    .tails = &tails,
    .units = units,
    .location = location,
    .shift = shift_location,
    .scale = scale_argument,
    .widen = widen_scale,
    .single = &single_normal,
    .loss = &loss,
};
