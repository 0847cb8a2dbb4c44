#include "stats/distribution.h"

#include <float.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>

#include "stats/quantile.h"

static const double JUST_UNDER_ONE = 1 - DBL_EPSILON / 2;

static double clamp(double value, double lower, double upper) {
    if (value < lower)
        return lower;
    return value > upper ? upper : value;
}

/* Rounding must not put a value on an open end of the support, where a model need not be valid. */
static double inside_support(const Distribution *distribution, double value) {
    switch (distribution->kind) {
    case DISTRIBUTION_UNIFORM:
    case DISTRIBUTION_LOGUNIFORM:
        return clamp(value, distribution->arguments[0], distribution->arguments[1]);
    case DISTRIBUTION_TRUNCATED:
        return inside_support(distribution->parts,
                              clamp(value, distribution->arguments[0], distribution->arguments[1]));
    case DISTRIBUTION_BETA:
        return clamp(value, DBL_MIN, JUST_UNDER_ONE);
    case DISTRIBUTION_NORMAL:
    case DISTRIBUTION_STUDENT_T:
        return clamp(value, -DBL_MAX, DBL_MAX);
    default:
        return clamp(value, DBL_MIN, DBL_MAX);
    }
}

static double normal_score(double p, double q) {
    return q < 1e-3 ? gsl_cdf_ugaussian_Qinv(q) : gsl_cdf_ugaussian_Pinv(p);
}

/* At the probabilities p below it and q above it, of which the lesser has all its digits. */
static double continuous_quantile(const Distribution *distribution, double p, double q) {
    double a = distribution->arguments[0], b = distribution->arguments[1];
    switch (distribution->kind) {
    case DISTRIBUTION_NORMAL:
        return a + b * normal_score(p, q);
    case DISTRIBUTION_UNIFORM:
        return a + (b - a) * p;
    case DISTRIBUTION_LOGNORMAL:
        return exp(a + b * normal_score(p, q));
    case DISTRIBUTION_LOGUNIFORM:
        return exp(log(a) + (log(b) - log(a)) * p);
    case DISTRIBUTION_BETA:
        return 1 / (1 + exp(-beta_logit_quantile(a, b, p, q)));
    case DISTRIBUTION_GAMMA:
        return exp(gamma_log_quantile(a, p, q) - log(b));
    case DISTRIBUTION_INV_GAMMA:
        return exp(log(b) - gamma_log_quantile(a, q, p));
    case DISTRIBUTION_EXPONENTIAL:
        return -(q < 1e-3 ? log(q) : log1p(-p)) / a;
    case DISTRIBUTION_STUDENT_T:
        return b + distribution->arguments[2] * student_t_quantile(a, p, q);
    case DISTRIBUTION_TRUNCATED: {
        const double *shares = distribution->weights;
        return continuous_quantile(distribution->parts, shares[SHARE_BELOW] + p * shares[SHARE_KEPT],
                                   shares[SHARE_ABOVE] + q * shares[SHARE_KEPT]);
    }
    default:
        return NAN;
    }
}

const Distribution *distribution_pick_part(const Distribution *mixture, double *uniform) {
    size_t part = 0;
    while (part + 1 < mixture->count && *uniform >= mixture->weights[part])
        *uniform -= mixture->weights[part++];
    *uniform = clamp(*uniform / mixture->weights[part], DBL_EPSILON / 2, JUST_UNDER_ONE);
    return &mixture->parts[part];
}

double distribution_transform(const Distribution *distribution, double uniform) {
    if (distribution->kind == DISTRIBUTION_MIXTURE)
        distribution = distribution_pick_part(distribution, &uniform);
    if (distribution->kind == DISTRIBUTION_DISCRETE) {
        size_t index = (size_t)(uniform * (double)distribution->count);
        return distribution->values[index < distribution->count ? index : distribution->count - 1];
    }
    if (uniform <= 0 || uniform >= 1) {
        double lower = 0, upper = 0;
        distribution_support(distribution, &lower, &upper);
        return uniform <= 0 ? lower : upper;
    }
    return inside_support(distribution, continuous_quantile(distribution, uniform, 1 - uniform));
}

double distribution_draw(const Distribution *distribution, gsl_rng *generator) {
    double a = distribution->arguments[0], b = distribution->arguments[1], value = 0;
    switch (distribution->kind) {
    case DISTRIBUTION_NORMAL:
        value = a + gsl_ran_gaussian_ziggurat(generator, b);
        break;
    case DISTRIBUTION_LOGNORMAL:
        value = exp(a + gsl_ran_gaussian_ziggurat(generator, b));
        break;
    case DISTRIBUTION_BETA:
        value = gsl_ran_beta(generator, a, b);
        break;
    case DISTRIBUTION_GAMMA:
        value = gsl_ran_gamma(generator, a, 1) / b;
        break;
    case DISTRIBUTION_INV_GAMMA:
        value = b / gsl_ran_gamma(generator, a, 1);
        break;
    case DISTRIBUTION_STUDENT_T:
        value = b + distribution->arguments[2] * gsl_ran_tdist(generator, a);
        break;
    default:
        return distribution_transform(distribution, gsl_rng_uniform_pos(generator));
    }
    return inside_support(distribution, value);
}

static void widen(double *lower, double *upper, double from, double to) {
    *lower = fmin(*lower, from);
    *upper = fmax(*upper, to);
}

static void widen_to_support(const Distribution *distribution, double *lower, double *upper) {
    switch (distribution->kind) {
    case DISTRIBUTION_NORMAL:
    case DISTRIBUTION_STUDENT_T:
        widen(lower, upper, -INFINITY, INFINITY);
        break;
    case DISTRIBUTION_UNIFORM:
    case DISTRIBUTION_LOGUNIFORM:
    case DISTRIBUTION_TRUNCATED:
        widen(lower, upper, distribution->arguments[0], distribution->arguments[1]);
        break;
    case DISTRIBUTION_BETA:
        widen(lower, upper, 0, 1);
        break;
    case DISTRIBUTION_DISCRETE:
        for (size_t i = 0; i < distribution->count; i++)
            widen(lower, upper, distribution->values[i], distribution->values[i]);
        break;
    case DISTRIBUTION_MIXTURE:
        for (size_t i = 0; i < distribution->count; i++)
            widen_to_support(&distribution->parts[i], lower, upper);
        break;
    default:
        widen(lower, upper, 0, INFINITY);
    }
}

void distribution_support(const Distribution *distribution, double *lower, double *upper) {
    *lower = INFINITY;
    *upper = -INFINITY;
    widen_to_support(distribution, lower, upper);
}

static double mass_between(const Distribution *distribution, double from, double to);

static double continuous_below(const Distribution *distribution, double x) {
    double a = distribution->arguments[0], b = distribution->arguments[1], lower = 0, upper = 0;
    distribution_support(distribution, &lower, &upper);
    if (x <= lower || x >= upper)
        return x > lower;
    switch (distribution->kind) {
    case DISTRIBUTION_NORMAL:
        return gsl_cdf_ugaussian_P((x - a) / b);
    case DISTRIBUTION_UNIFORM:
        return (x - a) / (b - a);
    case DISTRIBUTION_LOGNORMAL:
        return gsl_cdf_ugaussian_P((log(x) - a) / b);
    case DISTRIBUTION_LOGUNIFORM:
        return (log(x) - log(a)) / (log(b) - log(a));
    case DISTRIBUTION_BETA:
        return beta_shares(a, b, x).below;
    case DISTRIBUTION_GAMMA:
        return gamma_share(a, x * b, false);
    case DISTRIBUTION_INV_GAMMA:
        return gamma_share(a, b / x, true);
    case DISTRIBUTION_EXPONENTIAL:
        return -expm1(-a * x);
    case DISTRIBUTION_STUDENT_T:
        return gsl_cdf_tdist_P((x - b) / distribution->arguments[2], a);
    case DISTRIBUTION_TRUNCATED:
        return mass_between(distribution->parts, a, x) / distribution->weights[SHARE_KEPT];
    default:
        return NAN;
    }
}

/* This keeps the digits of a far tail. */
static double continuous_above(const Distribution *distribution, double x) {
    double a = distribution->arguments[0], b = distribution->arguments[1], below = continuous_below(distribution, x);
    if (below <= 0.5 || isinf(x))
        return 1 - below;
    switch (distribution->kind) {
    case DISTRIBUTION_NORMAL:
        return gsl_cdf_ugaussian_Q((x - a) / b);
    case DISTRIBUTION_LOGNORMAL:
        return gsl_cdf_ugaussian_Q((log(x) - a) / b);
    case DISTRIBUTION_BETA:
        return x < 1 ? beta_shares(a, b, x).above : 0;
    case DISTRIBUTION_GAMMA:
        return gamma_share(a, x * b, true);
    case DISTRIBUTION_INV_GAMMA:
        return gamma_share(a, b / x, false);
    case DISTRIBUTION_EXPONENTIAL:
        return exp(-a * x);
    case DISTRIBUTION_STUDENT_T:
        return gsl_cdf_tdist_Q((x - b) / distribution->arguments[2], a);
    default:
        return 1 - below;
    }
}

static double mass_between(const Distribution *distribution, double from, double to) {
    double below = continuous_below(distribution, from);
    if (below > 0.5)
        return continuous_above(distribution, from) - continuous_above(distribution, to);
    return continuous_below(distribution, to) - below;
}

double distribution_truncate(Distribution *distribution, double from, double to, Arena *arena) {
    double lower = 0, upper = 0;
    distribution_support(distribution, &lower, &upper);
    from = fmax(from, lower);
    to = fmin(to, upper);
    if (distribution->kind == DISTRIBUTION_TRUNCATED) {
        double before = distribution->weights[SHARE_KEPT];
        *distribution = distribution->parts[0];
        return distribution_truncate(distribution, from, to, arena) / before;
    }
    double kept = from < to ? mass_between(distribution, from, to) : 0;
    if (distribution->kind == DISTRIBUTION_UNIFORM || distribution->kind == DISTRIBUTION_LOGUNIFORM) {
        distribution->arguments[0] = from;
        distribution->arguments[1] = to;
    } else if (from > lower || to < upper) {
        double shares[] = {[SHARE_BELOW] = continuous_below(distribution, from),
                           [SHARE_KEPT] = kept,
                           [SHARE_ABOVE] = continuous_above(distribution, to)};
        *distribution = (Distribution){.kind = DISTRIBUTION_TRUNCATED,
                                       .arguments = {from, to},
                                       .parts = arena_copy(arena, distribution, 1, sizeof *distribution),
                                       .weights = arena_copy(arena, shares, LENGTH(shares), sizeof *shares)};
    }
    return kept;
}

double distribution_below(const Distribution *distribution, double x) {
    if (distribution->kind != DISTRIBUTION_MIXTURE)
        return continuous_below(distribution, x);
    double below = 0;
    for (size_t i = 0; i < distribution->count; i++)
        below += distribution->weights[i] * continuous_below(&distribution->parts[i], x);
    return below;
}

double evenly_spaced(double from, double to, size_t index, size_t count) {
    if (index == 0 || index + 1 == count)
        return index == 0 ? from : to;
    /* What rounding loses is carried along, so that grid(0.1, 0.9, 9) holds 0.3. Scaling keeps the products finite. */
    int scale = 0;
    (void)frexp(fmax(fabs(from), fabs(to)), &scale);
    from = ldexp(from, -scale);
    to = ldexp(to, -scale);
    double last = (double)(count - 1), along = (double)index;
    double a = from * (last - along), b = to * along, sum = a + b, b_part = sum - a;
    double lost = fma(from, last - along, -a) + fma(to, along, -b) + ((a - (sum - b_part)) + (b - b_part));
    double rough = sum / last;
    return ldexp(rough + (fma(-rough, last, sum) + lost) / last, scale);
}
