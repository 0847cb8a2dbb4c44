#include "stats/quantile.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_gamma.h>
#include <math.h>
#include <stdbool.h>

/* Below this logarithm of x, the first term of a distribution function's series is exact in double precision. */
static const double NEGLIGIBLE = -40;
/* From this shape on, the normal approximations below are better than GSL's distribution functions. */
static const double HUGE_SHAPE = 1e5;

/* A tail of the logarithm of a gamma variable (b is 0), or of the log odds of a beta variable. */
typedef struct {
    double a, b, log_normalizer;
    bool upper;
} Tail;

typedef struct {
    double probability, density, log_density_slope;
} TailPoint;

static TailPoint gamma_tail(const Tail *tail, double t) {
    double x = exp(t);
    return (TailPoint){gamma_share(tail->a, x, tail->upper), exp(tail->a * t - x - tail->log_normalizer), tail->a - x};
}

static TailPoint beta_tail(const Tail *tail, double t) {
    /* Works from the nearer end, where x has all its digits. */
    bool flip = t > 0;
    double a = flip ? tail->b : tail->a, b = flip ? tail->a : tail->b;
    double odds = exp(-fabs(t)), x = odds / (1 + odds), slope = a - (a + b) * x;
    return (TailPoint){tail->upper != flip ? gsl_cdf_beta_Q(x, a, b) : gsl_cdf_beta_P(x, a, b),
                       exp(-a * fabs(t) - (a + b) * log1p(odds) - tail->log_normalizer), flip ? -slope : slope};
}

/* Halley's method on the logarithm of the tail, which is concave in t; bisection where a step leaves the bracket. */
static double solve(const Tail *tail, double probability, double t, double low, double high) {
    double direction = tail->upper ? -1 : 1;
    if (!(t > low && t < high))
        t = 0.5 * (low + high);
    for (int i = 0; i < 200; i++) {
        TailPoint point = tail->b > 0 ? beta_tail(tail, t) : gamma_tail(tail, t);
        double excess = log(fmax(point.probability, 0) / probability);
        if (direction * excess > 0)
            high = t;
        else
            low = t;
        double slope = direction * point.density / point.probability;
        double step = -excess / slope, bend = 0.5 * step * (point.log_density_slope - slope);
        if (fabs(bend) < 0.5)
            step /= 1 + bend;
        if (fabs(excess) < 1e-5 && fabs(bend) < 1e-5)
            return t + step;
        t = t + step > low && t + step < high ? t + step : 0.5 * (low + high);
        if (t == low || t == high)
            break;
    }
    return t;
}

static double normal_quantile(double below, double above) {
    return below < above ? gsl_cdf_ugaussian_Pinv(below) : gsl_cdf_ugaussian_Qinv(above);
}

static double log_of_first(double first, double second) {
    return first < second ? log(first) : log1p(-second);
}

/* The Cornish-Fisher expansion for log gamma(a) − log gamma(b), given 1/a and 1/b, less log(a/b). */
static double large_shape_quantile(double u, double v, double z) {
    double variance = u + v + (u * u + v * v) / 2, sd = sqrt(variance);
    double skewness = (v - u) / sd * (u + v + u * u + u * v + v * v) / variance;
    double kurtosis = 2 * (u * u - u * v + v * v) / variance;
    double corrected = z + skewness * (z * z - 1) / 6 + kurtosis * z * (z * z - 3) / 24 -
                       skewness * skewness * z * (2 * z * z - 5) / 36;
    return (v - u) / 2 + (v * v - u * u) / 12 + sd * corrected;
}

/* The inverse of large_shape_quantile. The expansion is so nearly a line that a few steps along that line find z. */
static Shares large_shape_shares(double u, double v, double t) {
    double slope = sqrt(u + v), z = t / slope;
    for (int step = 0; step < 12 && fabs(z) < 50; step++)
        z += (t - large_shape_quantile(u, v, z)) / slope;
    return (Shares){gsl_cdf_ugaussian_P(z), gsl_cdf_ugaussian_Q(z)};
}

double gamma_share(double shape, double x, bool upper) {
    if (!(shape >= HUGE_SHAPE && x > 0 && isfinite(x)))
        return upper ? gsl_cdf_gamma_Q(x, shape, 1) : gsl_cdf_gamma_P(x, shape, 1);
    Shares shares = large_shape_shares(1 / shape, 0, log1p((x - shape) / shape));
    return upper ? shares.above : shares.below;
}

/* Then −(b + (a − 1)/2) log(1 − x) is gamma(a), with a relative error of the order of (a/b)². */
static bool is_nearly_gamma(double a, double b) {
    return b >= HUGE_SHAPE * fmax(a / 10, 1);
}

Shares beta_shares(double a, double b, double x) {
    if (fmin(a, b) >= HUGE_SHAPE)
        return large_shape_shares(1 / a, 1 / b, log(x / (1 - x) * (b / a)));
    bool mirrored = is_nearly_gamma(b, a);
    if (mirrored || is_nearly_gamma(a, b)) {
        double shape = mirrored ? b : a;
        double hazard = mirrored ? -(a + (b - 1) / 2) * log(x) : -(b + (a - 1) / 2) * log1p(-x);
        return (Shares){gamma_share(shape, hazard, mirrored), gamma_share(shape, hazard, !mirrored)};
    }
    double below = gsl_cdf_beta_P(x, a, b);
    return (Shares){below, below <= 0.5 ? 1 - below : gsl_cdf_beta_P(1 - x, b, a)};
}

double gamma_log_quantile(double shape, double below, double above) {
    double z = normal_quantile(below, above);
    double guess = log(shape) + large_shape_quantile(1 / shape, 0, z);
    if (shape >= HUGE_SHAPE)
        return guess;
    double series = (log_of_first(below, above) + gsl_sf_lngamma(shape + 1)) / shape;
    if (series < NEGLIGIBLE)
        return series;
    Tail tail = {.a = shape, .log_normalizer = gsl_sf_lngamma(shape), .upper = above < below};
    /* The series is a lower bound. */
    return solve(&tail, fmin(below, above), shape > 1 ? fmax(guess, series) : series, series - 1,
                 log(2 * shape + 1500));
}

double beta_logit_quantile(double a, double b, double below, double above) {
    double guess = log(a) - log(b) + large_shape_quantile(1 / a, 1 / b, normal_quantile(below, above));
    if (fmin(a, b) >= HUGE_SHAPE)
        return guess;
    if (a > b)
        return -beta_logit_quantile(b, a, above, below);
    if (is_nearly_gamma(a, b)) {
        double log_hazard = gamma_log_quantile(a, below, above) - log(b + (a - 1) / 2);
        return log_hazard < NEGLIGIBLE ? log_hazard : log(expm1(exp(log_hazard)));
    }
    Tail tail = {.a = a, .b = b, .log_normalizer = gsl_sf_lnbeta(a, b), .upper = above < below};
    double edge = NEGLIGIBLE - log1p(b);
    double left = (log_of_first(below, above) + log(a) + tail.log_normalizer) / a;
    double right = -(log_of_first(above, below) + log(b) + tail.log_normalizer) / b;
    if (left < edge)
        return left;
    if (right > -edge)
        return right;
    /* The density lies under both of its exponential asymptotes, so these two bracket the quantile. */
    if (a <= 1 || !(guess > left && guess < right))
        guess = tail.upper && b <= 1 ? right : left;
    return solve(&tail, fmin(below, above), guess, fmax(left, edge) - 1, fmin(right, -edge) + 1);
}

double student_t_quantile(double degrees, double below, double above) {
    if (below == above)
        return 0;
    /* t² / (degrees + t²) is beta(1/2, degrees/2). */
    double outside = 2 * fmin(below, above);
    double logit = beta_logit_quantile(0.5, degrees / 2, 1 - outside, outside);
    return copysign(exp((logit + log(degrees)) / 2), below - above);
}
