/* student_t(df, mean, scale) */
#include <float.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf.h>
#include <math.h>
#include <string.h>

#include "family/loss.h"
#include "family/shared.h"
#include "stats/distribution.h"
#include "stats/quantile.h"

enum { DF, MEAN, SCALE };

static const char *objection(Response response, bool in_truth) {
    const double *a = response.arguments;
    if (!(a[DF] >= DBL_MIN && isfinite(a[DF])))
        return "df must be a finite number above 0";
    if (!isfinite(a[MEAN]))
        return "the mean must be a finite number";
    if (in_truth)
        return a[SCALE] >= 0 && isfinite(a[SCALE]) ? NULL : "the scale must be a finite number, 0 or more";
    return a[SCALE] >= DBL_MIN && isfinite(a[SCALE]) ? NULL : "the scale must be a finite number above 0";
}

/* The log density at the centre, for a scale of 1. The series is good to 1e-12, and does not cancel. */
static double log_peak(double df) {
    if (df > 40) {
        double inverse = 1 / df, square = inverse * inverse;
        return -0.5 * log(2 * M_PI) - inverse * (0.25 - square * (1.0 / 24 - square / 20));
    }
    return log_gamma((df + 1) / 2) - log_gamma(df / 2) - 0.5 * log(df * M_PI);
}

static double log_density(Response response, double y) {
    const double *a = response.arguments;
    double z = (y - a[MEAN]) / a[SCALE];
    return log_peak(a[DF]) - log(a[SCALE]) - (a[DF] + 1) / 2 * log1p(z * z / a[DF]);
}

static double transform(Response response, double uniform) {
    const double *a = response.arguments;
    Distribution standard = {.kind = DISTRIBUTION_STUDENT_T, .arguments = {a[DF], 0, 1}};
    return a[MEAN] + a[SCALE] * distribution_transform(&standard, uniform);
}

static void moments(Response response, double *mean, double *variance) {
    const double *a = response.arguments;
    *mean = a[MEAN];
    if (a[SCALE] == 0)
        *variance = 0;
    else
        *variance = a[DF] > 2 ? a[SCALE] * a[SCALE] * a[DF] / (a[DF] - 2) : INFINITY;
}

static double entropy(Response response) {
    double df = response.arguments[DF];
    double surplus = df > 1e5 ? 0.5 + 0.75 / df : (df + 1) / 2 * (gsl_sf_psi((df + 1) / 2) - gsl_sf_psi(df / 2));
    return surplus - log_peak(df) + log(response.arguments[SCALE]);
}

/* The trapezoid rule in u, where y = √df sinh u: there the density is cosh^-df, smooth and with exponential tails. It
 * reaches far enough for y² to converge, where that is within reason. */
static size_t rule(Response response, int order, double *values, double *weights) {
    const double *a = response.arguments;
    double df = a[DF], decay = df > 2 ? fmax(df - 2, 0.5) : df, total = 0;
    double reach = fmin(asinh(sqrt(expm1(28 / decay))), 40);
    double step = fmax(fmin(0.3, (order > 6 ? 0.5 : 0.8) / sqrt(df)), 2 * reach / (MAX_OUTCOMES - 3));
    int half = (int)ceil(reach / step);
    size_t count = 0;
    for (int k = -half; k <= half; k++, count++) {
        double stretched = sinh(k * step);
        values[count] = a[MEAN] + a[SCALE] * sqrt(df) * stretched;
        total += weights[count] = exp(-df / 2 * log1p(stretched * stretched));
    }
    for (size_t k = 0; k < count; k++)
        weights[k] /= total;
    return count;
}

static bool block_valid(const ResponseBlock *block) {
    return argument_within(block, DF, DBL_MIN, DBL_MAX) && argument_within(block, MEAN, -DBL_MAX, DBL_MAX) &&
           argument_within(block, SCALE, DBL_MIN, DBL_MAX);
}

/* sums += weight × the part of the log density that y does not enter. */
static void add_constants(const ResponseBlock *block, double weight, double *sums) {
    const Column *df = &block->arguments[DF], *scale = &block->arguments[SCALE];
    double constants[BLOCK];
    if (!scale->uniform)
        block->kernels->accumulate(block->count, argument_logs(block, SCALE, constants), -weight, sums);
    for (size_t i = 0; !df->uniform && i < block->count; i++)
        sums[i] += weight * log_peak(df->values[i]);
    double shared = (df->uniform ? log_peak(df->values[0]) : 0) - (scale->uniform ? log(scale->values[0]) : 0);
    block->kernels->scale_shift(block->count, sums, 1, weight * shared, sums);
}

static void add_misfit(const ResponseBlock *block, double y, double weight, double *sums) {
    const Kernels *kernels = block->kernels;
    const double *df = block->arguments[DF].values;
    double misfit[BLOCK], power[BLOCK];
    kernels->scale_shift(block->count, block->arguments[MEAN].values, 1, -y, misfit);
    kernels->divide(block->count, misfit, block->arguments[SCALE].values, misfit);
    kernels->multiply(block->count, misfit, misfit, misfit);
    kernels->divide(block->count, misfit, df, misfit);
    kernels->log1p(block->count, misfit, misfit);
    kernels->scale_shift(block->count, df, -weight / 2, -weight / 2, power);
    kernels->multiply_add(block->count, power, misfit, sums, sums);
}

static void block_log_density(const ResponseBlock *block, double y, double *out) {
    memset(out, 0, block->count * sizeof *out);
    add_constants(block, 1, out);
    add_misfit(block, y, 1, out);
}

static void block_add_log_likelihood(const ResponseBlock *block, const Outcomes *outcomes, double *sums) {
    add_constants(block, outcomes->total, sums);
    for (size_t k = 0; k < outcomes->count; k++)
        add_misfit(block, outcomes->values[k], outcomes->weights[k], sums);
    spoil_invalid(block, sums);
}

static void block_mean(const ResponseBlock *block, double *out) {
    memcpy(out, block->arguments[MEAN].values, block->count * sizeof *out);
}

/* With few degrees of freedom the peak is sharper than the scale. */
static double resolution(double df, double scale) {
    return df < 4 ? scale * sqrt(df) / 2 : scale;
}

static Extent extent(Response response) {
    const double *a = response.arguments;
    double reach = 6 * a[SCALE];
    return (Extent){a[MEAN] - reach, a[MEAN] + reach, resolution(a[DF], a[SCALE]),
                    .tail_octaves = (int)fmin(1 + 26 / a[DF], 60)};
}

static void block_resolution(const ResponseBlock *block, double *out) {
    for (size_t i = 0; i < block->count; i++)
        out[i] = resolution(block->arguments[DF].values[i], block->arguments[SCALE].values[i]);
}

static void log_densities(Response response, const Kernels *kernels, size_t count, const double *y, double *out) {
    const double *a = response.arguments;
    kernels->parabola(count, y, a[MEAN], 1 / (a[DF] * a[SCALE] * a[SCALE]), 0, out);
    kernels->log1p(count, out, out);
    kernels->scale_shift(count, out, -(a[DF] + 1) / 2, log_peak(a[DF]) - log(a[SCALE]), out);
}

static const Mixing mixing = {.location = MEAN,
                              .scale = SCALE,
                              .shape = DF,
                              .extent = extent,
                              .block_resolution = block_resolution,
                              .log_densities = log_densities};

static double log_tail(Response response, double y, bool upper) {
    const double *a = response.arguments;
    double z = (upper ? y - a[MEAN] : a[MEAN] - y) / a[SCALE];
    if (isinf(z))
        return z > 0 ? -INFINITY : 0;
    double tail = gsl_cdf_tdist_Q(z, a[DF]);
    if (tail > 1e-290)
        return log(tail);
    /* Two terms of Mills' ratio. */
    return log_density(response, y) + log(a[SCALE] * (1 / z + z / a[DF])) - a[DF] / (a[DF] + 2) / (z * z);
}

static double at_score(Response response, double score) {
    const double *a = response.arguments;
    return a[MEAN] + a[SCALE] * student_t_quantile(a[DF], gsl_cdf_ugaussian_P(score), gsl_cdf_ugaussian_Q(score));
}

/* At an end: the standard density times (df + z²) z^(power - 1). */
static double edge_term(double df, double z, int power) {
    double factor = power == 2 ? z : 1;
    if (isinf(z))
        return df > power ? 0 : copysign(INFINITY, factor);
    return factor * df * exp(log_peak(df) - (df - 1) / 2 * log1p(z * z / df));
}

/* By parts, which divides by df - 1 and df - 2, so those two are approached from below. */
static double partial_moment(Response response, Range ends, int power) {
    double df = response.arguments[DF], mean = response.arguments[MEAN], scale = response.arguments[SCALE];
    df -= fabs(df - 1) < 1e-7 || fabs(df - 2) < 1e-7 ? 2e-7 : 0;
    double from = (ends.least - mean) / scale, to = (ends.greatest - mean) / scale;
    double mass = chance_between((Response){response.family, 3, (double[]){df, mean, scale}}, ends);
    double first = scale * (edge_term(df, from, 1) - edge_term(df, to, 1)) / (df - 1);
    if (power == 1)
        return mean * mass + first;
    double second = (df * mass + edge_term(df, from, 2) - edge_term(df, to, 2)) / (df - 2);
    return isinf(second) ? INFINITY : mean * (mean * mass + 2 * first) + scale * scale * second;
}

static const Tails tails = {.log_tail = log_tail, .at_score = at_score, .partial_moment = partial_moment};

static int mean_node(const Family *family, Builder *builder, const int *arguments, int count) {
    return first_argument_node(family, builder, arguments + MEAN, count);
}

static void units(Response response, double *out) {
    const double *a = response.arguments;
    out[DF] = a[DF];
    out[MEAN] = resolution(a[DF], a[SCALE]);
    out[SCALE] = a[SCALE] / 3;
}

static int location(Response response, double *locations, double *informations) {
    const double *a = response.arguments;
    *locations = a[MEAN];
    *informations = (a[DF] + 1) / (a[DF] + 3) / (a[SCALE] * a[SCALE]);
    return 1;
}

static double heaviness(Response response) {
    return 1 / response.arguments[DF];
}

/* log(1 + z² / df) at each outcome of site i. */
static void fill_spreads(const LossBlock *block, size_t i, double *spreads) {
    const Outcomes *truth = &block->outcomes[i];
    double df = loss_argument(block, 0)[i], scale = loss_argument(block, 2)[i];
    block->response.kernels->parabola(truth->count, truth->values, loss_argument(block, 1)[i], 1 / (df * scale * scale),
                                      0, spreads);
    block->response.kernels->log1p(truth->count, spreads, spreads);
}

static double loss_sum(const LossBlock *block) {
    const double *df = loss_argument(block, 0), *scale = loss_argument(block, 2);
    double spreads[MAX_OUTCOMES], sum = 0, constant = 0;
    for (size_t i = 0; i < block->response.count; i++) {
        const Outcomes *truth = &block->outcomes[i];
        if (i == 0 || df[i] != df[i - 1] || scale[i] != scale[i - 1])
            constant = log(scale[i]) - log_peak(df[i]);
        fill_spreads(block, i, spreads);
        double spread = block->response.kernels->dot(truth->count, spreads, truth->weights);
        sum += block->weights[i] * (constant + 0.5 * (df[i] + 1) * spread);
    }
    return sum;
}

/* The curvature is the outer product of the scores, under the truth. */
static void loss_slopes(const LossBlock *block, double *gradient, double *curvature) {
    const Kernels *kernels = block->response.kernels;
    double scores[3][MAX_OUTCOMES], constant = 0;
    for (size_t i = 0; i < block->response.count; i++) {
        const Outcomes *truth = &block->outcomes[i];
        double df = loss_argument(block, 0)[i], mean = loss_argument(block, 1)[i],
               inverse = 1 / loss_argument(block, 2)[i];
        if (i == 0 || df != loss_argument(block, 0)[i - 1])
            constant = gsl_sf_psi(0.5 * df) - gsl_sf_psi(0.5 * df + 0.5) + 1 / df;
        fill_spreads(block, i, scores[0]);
        for (size_t o = 0; o < truth->count; o++) {
            double z = (truth->values[o] - mean) * inverse, pull = (df + 1) * z / (df + z * z);
            scores[0][o] = 0.5 * (constant + scores[0][o] - pull * z / df);
            scores[1][o] = -pull * inverse;
            scores[2][o] = (1 - pull * z) * inverse;
        }
        for (int a = 0; a < 3; a++) {
            loss_column(gradient, a)[i] = kernels->dot(truth->count, truth->weights, scores[a]);
            for (int b = 0; b <= a; b++)
                loss_column(curvature, 3 * a + b)[i] = loss_column(curvature, 3 * b + a)[i] =
                    kernels->co_deviation(truth->count, truth->weights, scores[a], 0, scores[b], 0);
        }
    }
}

static const Loss loss = {loss_sum, loss_slopes, .convex = false};

const Family student_t_family = {
    .name = "student_t",
    .location_scale = true,
    .mean_node = mean_node,
    .objection = objection,
    .log_density = log_density,
    .transform = transform,
    .moments = moments,
    .entropy = entropy,
    .rule = rule,
    .block_valid = block_valid,
    .block_log_density = block_log_density,
    .block_add_log_likelihood = block_add_log_likelihood,
    .block_mean = block_mean,
    .mixing = &mixing,
    .tails = &tails,
    .units = units,
    .location = location,
    .shift = shift_location,
    .scale = scale_argument,
    .widen = widen_scale,
    .heaviness = heaviness,
    .loss = &loss,
};
