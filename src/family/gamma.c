/* gamma(shape, rate), held as the logarithm of its mean, which only moves log y, and its shape. exponential(rate) is
 * the gamma with a shape of 1. */
#include <float.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_psi.h>

#include "family/loss.h"
#include "family/shared.h"
#include "stats/quantile.h"

enum { LOG_MEAN, SHAPE };

/* From here on the cube root of y is normal to 1e-7, and GSL's functions of the shape lose their digits. */
static const double HUGE_SHAPE = 1e5;

static int hold(Builder *builder, int *arguments, int count) {
    int shape = arguments[0], rate = arguments[1];
    arguments[LOG_MEAN] = builder_unary(builder, OP_LOG, builder_binary(builder, OP_DIVIDE, shape, rate));
    arguments[SHAPE] = shape;
    return count;
}

static int hold_rate(Builder *builder, int *arguments, int count) {
    arguments[1] = arguments[0];
    arguments[0] = builder_constant(builder, 1);
    return hold(builder, arguments, count + 1);
}

static const char *objection(Response response, bool in_truth) {
    (void)in_truth;
    if (!(response.arguments[SHAPE] >= DBL_MIN && isfinite(response.arguments[SHAPE])))
        return "the shape must be a finite number above 0";
    return isfinite(response.arguments[LOG_MEAN]) ? NULL : "the rate must be a finite number above 0";
}

/* The log density of log y at the logarithm of the mean. */
static double log_peak(double shape) {
    return 0.5 * log(shape) - LOG_ROOT_TWO_PI - stirling_error(shape);
}

static double log_density(Response response, double y) {
    double shape = response.arguments[SHAPE], u = log(y) - response.arguments[LOG_MEAN];
    return y > 0 ? shape * (u - expm1(u)) + log_peak(shape) - log(y) : -INFINITY;
}

static double quantile(Response response, double below, double above) {
    double shape = response.arguments[SHAPE];
    return fmax(exp(response.arguments[LOG_MEAN] + gamma_log_quantile(shape, below, above) - log(shape)), DBL_MIN);
}

static double transform(Response response, double uniform) {
    return quantile(response, uniform, 1 - uniform);
}

static double at_score(Response response, double score) {
    return quantile(response, gsl_cdf_ugaussian_P(score), gsl_cdf_ugaussian_Q(score));
}

static void moments(Response response, double *mean, double *variance) {
    *mean = exp(response.arguments[LOG_MEAN]);
    *variance = *mean * *mean / response.arguments[SHAPE];
}

static int mean_node(const Family *family, Builder *builder, const int *arguments, int count) {
    (void)family, (void)count;
    return builder_unary(builder, OP_EXP, arguments[LOG_MEAN]);
}

/* log(mean) - E[log y] */
static double log_shortfall(double shape) {
    return shape > HUGE_SHAPE ? (0.5 + 1 / (12 * shape)) / shape : log(shape) - gsl_sf_psi(shape);
}

static double entropy(Response response) {
    double shape = response.arguments[SHAPE];
    return (shape - 1) * log_shortfall(shape) - log_peak(shape) + response.arguments[LOG_MEAN];
}

/* The smaller the shape, the more sharply y bends as a function of its score. */
static size_t rule(Response response, int order, double *values, double *weights) {
    return score_rule(response, fmax(order, 12) / fmin(fmax(response.arguments[SHAPE], 0.1), 1), 6.5, values, weights);
}

/* Below a shape of 1 the density of log y falls as sharply to the right as it does there. */
static double resolution(double shape) {
    return 1 / sqrt(shape + 1);
}

static void units(Response response, double *out) {
    out[LOG_MEAN] = resolution(response.arguments[SHAPE]);
    out[SHAPE] = response.arguments[SHAPE] / 2;
}

static int location(Response response, double *locations, double *informations) {
    *locations = response.arguments[LOG_MEAN];
    *informations = response.arguments[SHAPE];
    return 1;
}

static double scale(Response response) {
    return 1 / sqrt(response.arguments[SHAPE]);
}

static void widen(Response response, double factor, double *arguments) {
    copy_arguments(response, arguments)[SHAPE] /= factor * factor;
}

static bool block_valid(const ResponseBlock *block) {
    return argument_within(block, LOG_MEAN, -DBL_MAX, DBL_MAX) && argument_within(block, SHAPE, DBL_MIN, DBL_MAX);
}

/* The means of y and of log y say all. */
static void block_add_log_likelihood(const ResponseBlock *block, const Outcomes *outcomes, double *sums) {
    const Kernels *kernels = block->kernels;
    const Column *shapes = &block->arguments[SHAPE];
    size_t count = block->count;
    double mean_log = log_moments(outcomes).mean, log_mean = log(outcomes->mean), u[BLOCK], terms[BLOCK];
    if (!isfinite(mean_log) || !isfinite(log_mean)) {
        fill_block(block, -INFINITY, sums);
        return;
    }
    kernels->scale_shift(count, block->arguments[LOG_MEAN].values, -1, log_mean, u);
    kernels->exp(count, u, terms);
    kernels->subtract(count, u, terms, terms);
    kernels->scale_shift(count, terms, outcomes->total, outcomes->total * (1 + (mean_log - log_mean)), terms);
    kernels->multiply_add(count, terms, shapes->values, sums, sums);
    double shared = shapes->uniform ? log_peak(shapes->values[0]) : -LOG_ROOT_TWO_PI;
    kernels->scale_shift(count, sums, 1, outcomes->total * (shared - mean_log), sums);
    if (!shapes->uniform) {
        kernels->log(count, shapes->values, terms);
        kernels->accumulate(count, terms, outcomes->total / 2, sums);
        stirling_errors(kernels, count, shapes->values, terms);
        kernels->accumulate(count, terms, -outcomes->total, sums);
    }
    spoil_invalid(block, sums);
}

static void block_mean(const ResponseBlock *block, double *out) {
    block->kernels->exp(block->count, block->arguments[LOG_MEAN].values, out);
}

/* To the left the density of log y falls only as exp(shape × u). */
static Extent extent(Response response) {
    double centre = response.arguments[LOG_MEAN], shape = response.arguments[SHAPE];
    double left = 6 / sqrt(shape) + 12 / shape, near = fmin(left, 18);
    return (Extent){centre - near, centre + log1p(6 / sqrt(shape) + 18 / shape), resolution(shape),
                    .tail_octaves = (int)fmin(ceil(log2(left / near)), 60)};
}

static void block_resolution(const ResponseBlock *block, double *out) {
    for (size_t i = 0; i < block->count; i++)
        out[i] = resolution(block->arguments[SHAPE].values[i]);
}

static void log_densities(Response response, const Kernels *kernels, size_t count, const double *log_y, double *out) {
    double centre = response.arguments[LOG_MEAN], shape = response.arguments[SHAPE], peak = log_peak(shape);
    for (size_t k = 0; k < count; k++)
        out[k] = log_y[k] - centre < 300 ? log_y[k] - centre : 300;
    kernels->exp(count, out, out);
    for (size_t k = 0; k < count; k++)
        out[k] = shape * ((log_y[k] - centre) - (out[k] - 1)) + peak;
    /* Past the cap above, the formula would rise again. */
    for (size_t k = count; k-- > 0 && log_y[k] - centre >= 300;)
        out[k] = -1e100;
}

static double log_tail(Response response, double y, bool upper) {
    double shape = response.arguments[SHAPE], u = log(y) - response.arguments[LOG_MEAN], x = shape * exp(u);
    if (!(y > 0) || isinf(x))
        return upper == (y > 0) ? -INFINITY : 0;
    if (shape == 1 && upper)
        return -x;
    if (shape > HUGE_SHAPE) {
        double score = 3 * sqrt(shape) * (expm1(u / 3) + 1 / (9 * shape));
        return log_phi(upper ? -score : score);
    }
    double tail = gamma_share(shape, x, upper);
    if (tail > 1e-290)
        return log(tail);
    /* The series of either tail, summed as if it were geometric. */
    double height = shape * (u - expm1(u)) + log_peak(shape);
    return height - log(upper ? x - shape + 1 : shape * (1 - x / (shape + 1)));
}

/* y times the density is the mean times that of one more shape, at the same rate. */
static double partial_moment(Response response, Range ends, int power) {
    double shape = response.arguments[SHAPE], mean = exp(response.arguments[LOG_MEAN]);
    double raised[] = {response.arguments[LOG_MEAN] + log1p(power / shape), shape + power};
    double whole = power == 1 ? mean : mean * mean * (1 + 1 / shape);
    return whole * chance_between((Response){response.family, 2, raised}, ends);
}

/* At a site: E[y] / mean - 1, and the part of the loss that the shape multiplies. */
static double misfit_at(const LossBlock *block, size_t i, double *excess) {
    double centre = loss_argument(block, LOG_MEAN)[i];
    *excess = expm1(log(block->outcomes[i].mean) - centre);
    return *excess - (log_moments_at(block, i).mean - centre);
}

static double loss_sum(const LossBlock *block) {
    const double *shapes = loss_argument(block, SHAPE);
    double sum = 0, peak = 0, excess = 0;
    for (size_t i = 0; i < block->response.count; i++) {
        if (i == 0 || shapes[i] != shapes[i - 1])
            peak = log_peak(shapes[i]);
        sum += block->weights[i] * (shapes[i] * misfit_at(block, i, &excess) - peak + log_moments_at(block, i).mean);
    }
    return sum;
}

static void loss_slopes(const LossBlock *block, double *gradient, double *curvature) {
    const double *shapes = loss_argument(block, SHAPE);
    double shortfall = 0, excess = 0;
    for (size_t i = 0; i < block->response.count; i++) {
        double shape = shapes[i];
        if (i == 0 || shape != shapes[i - 1])
            shortfall = log_shortfall(shape);
        loss_column(gradient, SHAPE)[i] = misfit_at(block, i, &excess) - shortfall;
        loss_column(gradient, LOG_MEAN)[i] = -shape * excess;
        loss_column(curvature, 0)[i] = shape * (1 + fmax(excess, 0));
        loss_column(curvature, 3)[i] = shortfall / shape;
    }
}

static const Mixing mixing = {.location = LOG_MEAN,
                              .scale = SHAPE,
                              .shape = -1,
                              .extent = extent,
                              .block_resolution = block_resolution,
                              .log_densities = log_densities};
static const Tails tails = {.log_tail = log_tail, .at_score = at_score, .partial_moment = partial_moment};
static const Loss loss = {loss_sum, loss_slopes, .convex = false};

#define SHARED_MEMBERS                                                                                                 \
    .positive = true, .mean_node = mean_node, .objection = objection, .log_density = log_density,                      \
    .transform = transform, .moments = moments, .entropy = entropy, .rule = rule, .units = units,                      \
    .location = location, .shift = shift_location, .scale = scale, .widen = widen, .block_valid = block_valid,         \
    .block_log_density = log_density_as_likelihood, .block_add_log_likelihood = block_add_log_likelihood,              \
    .block_mean = block_mean, .mixing = &mixing, .tails = &tails, .loss = &loss

const Family gamma_family = {.name = "gamma", .hold = hold, SHARED_MEMBERS};
const Family exponential_family = {.name = "exponential", .hold = hold_rate, SHARED_MEMBERS};
