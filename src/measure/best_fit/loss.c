#include "measure/best_fit/loss.h"

#include <gsl/gsl_sf_gamma.h>
#include <gsl/gsl_sf_psi.h>
#include <math.h>

/* An outcome this rare is left out: a model's own formula may well round its chance to 0. */
static const double NEGLIGIBLE = 1e-15;
/* Keeps exp from underflowing, and a Fisher information from overflowing. */
static const double LEAST_EXPONENT = -600, LEAST_VARIANCE = 1e-260;

static const double *argument(const LossBlock *block, int which) {
    return block->response.arguments[which].values;
}

static double *column(double *columns, int which) {
    return columns + (size_t)which * BLOCK;
}

static double weighted(double weight, double value) {
    return weight > NEGLIGIBLE ? weight * value : 0;
}

static double at_least(double value, double least) {
    return value > least ? value : least;
}

static double normal_sum(const LossBlock *block) {
    const double *mean = argument(block, 0), *deviation = argument(block, 1);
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

static void normal_slopes(const LossBlock *block, double *gradient, double *curvature) {
    const double *mean = argument(block, 0), *deviation = argument(block, 1);
    for (size_t i = 0; i < block->response.count; i++) {
        double inverse = 1 / deviation[i], z = (mean[i] - block->outcomes[i].mean) * inverse;
        column(gradient, 0)[i] = z * inverse;
        column(gradient, 1)[i] = (1 - z * z - block->outcomes[i].variance * inverse * inverse) * inverse;
        column(curvature, 0)[i] = inverse * inverse;
        column(curvature, 3)[i] = 2 * inverse * inverse;
    }
}

/* log(1 + z² / df) at each outcome of site i. */
static void student_spreads(const LossBlock *block, size_t i, double *spreads) {
    const Outcomes *truth = &block->outcomes[i];
    double df = argument(block, 0)[i], scale = argument(block, 2)[i];
    block->response.kernels->parabola(truth->count, truth->values, argument(block, 1)[i], 1 / (df * scale * scale), 0,
                                      spreads);
    block->response.kernels->log1p(truth->count, spreads, spreads);
}

static double student_sum(const LossBlock *block) {
    const double *df = argument(block, 0), *scale = argument(block, 2);
    double spreads[MAX_OUTCOMES], sum = 0, constant = 0;
    for (size_t i = 0; i < block->response.count; i++) {
        const Outcomes *truth = &block->outcomes[i];
        if (i == 0 || df[i] != df[i - 1] || scale[i] != scale[i - 1])
            constant = log(scale[i]) + 0.5 * log(M_PI * df[i]) - gsl_sf_lnpoch(0.5 * df[i], 0.5);
        student_spreads(block, i, spreads);
        double spread = block->response.kernels->dot(truth->count, spreads, truth->weights);
        sum += block->weights[i] * (constant + 0.5 * (df[i] + 1) * spread);
    }
    return sum;
}

/* The curvature is the outer product of the scores, under the truth. */
static void student_slopes(const LossBlock *block, double *gradient, double *curvature) {
    const Kernels *kernels = block->response.kernels;
    double scores[3][MAX_OUTCOMES], constant = 0;
    for (size_t i = 0; i < block->response.count; i++) {
        const Outcomes *truth = &block->outcomes[i];
        double df = argument(block, 0)[i], mean = argument(block, 1)[i], inverse = 1 / argument(block, 2)[i];
        if (i == 0 || df != argument(block, 0)[i - 1])
            constant = gsl_sf_psi(0.5 * df) - gsl_sf_psi(0.5 * df + 0.5) + 1 / df;
        student_spreads(block, i, scores[0]);
        for (size_t o = 0; o < truth->count; o++) {
            double z = (truth->values[o] - mean) * inverse, pull = (df + 1) * z / (df + z * z);
            scores[0][o] = 0.5 * (constant + scores[0][o] - pull * z / df);
            scores[1][o] = -pull * inverse;
            scores[2][o] = (1 - pull * z) * inverse;
        }
        for (int a = 0; a < 3; a++) {
            column(gradient, a)[i] = kernels->dot(truth->count, truth->weights, scores[a]);
            for (int b = 0; b <= a; b++)
                column(curvature, 3 * a + b)[i] = column(curvature, 3 * b + a)[i] =
                    kernels->co_deviation(truth->count, truth->weights, scores[a], 0, scores[b], 0);
        }
    }
}

static double log_factorial(double n) {
    return n < 2 ? 0 : gsl_sf_lngamma(n + 1);
}

/* For infinitely many trials, the tally of a Poisson response. */
static void count_outcomes(const Outcomes *truth, double trials, Tally *tally) {
    *tally = (Tally){.trials = trials};
    double whole = isinf(trials) ? 0 : log_factorial(trials);
    for (size_t o = 0; o < truth->count; o++) {
        double y = truth->values[o], weight = truth->weights[o], rest = isinf(trials) ? 0 : trials - y;
        if (rest < 0) {
            tally->constant += weighted(weight, INFINITY);
            continue;
        }
        tally->yes += weight * y;
        tally->no += weight * rest;
        tally->constant += weight * (log_factorial(y) + log_factorial(rest) - whole);
    }
}

static inline const Tally *tally_at(const LossBlock *block, size_t i, double trials) {
    if (block->tallies[i].trials != trials)
        count_outcomes(&block->outcomes[i], trials, &block->tallies[i]);
    return &block->tallies[i];
}

/* A chance or rate that is exactly 0, as that of a*x is at x = 0, is no edge that a parameter could keep off. */
static double with_barrier(const LossBlock *block, double count, double chance) {
    return chance != 0 ? count + block->barrier : count;
}

/* Serves the Bernoulli family too, whose one argument is the probability. */
static double binomial_sum(const LossBlock *block) {
    int last = block->response.argument_count - 1;
    const double *p = argument(block, last), *q = argument(block, last + 1);
    double log_yes[BLOCK], log_no[BLOCK], sum = 0;
    block->response.kernels->log(block->response.count, p, log_yes);
    block->response.kernels->log(block->response.count, q, log_no);
    for (size_t i = 0; i < block->response.count; i++) {
        const Tally *tally = tally_at(block, i, last > 0 ? argument(block, 0)[i] : 1);
        double yes = with_barrier(block, tally->yes, p[i]), no = with_barrier(block, tally->no, q[i]);
        sum += block->weights[i] * (tally->constant - weighted(yes, log_yes[i]) - weighted(no, log_no[i]));
    }
    return sum;
}

static void binomial_slopes(const LossBlock *block, double *gradient, double *curvature) {
    int count = block->response.argument_count;
    for (size_t i = 0; i < block->response.count; i++) {
        const Tally *tally = tally_at(block, i, count > 1 ? argument(block, 0)[i] : 1);
        double p = argument(block, count - 1)[i], q = argument(block, count)[i];
        double yes = weighted(with_barrier(block, tally->yes, p), 1 / p);
        double no = weighted(with_barrier(block, tally->no, q), 1 / q);
        column(gradient, count - 1)[i] = no - yes;
        column(curvature, count * count - 1)[i] =
            block->barrier > 0 ? yes / at_least(p, LEAST_VARIANCE) + no / at_least(q, LEAST_VARIANCE)
                               : tally->trials / at_least(p * q, LEAST_VARIANCE);
    }
}

/* The odds of the less likely outcome. */
static void lesser_odds(const LossBlock *block, double *odds) {
    for (size_t i = 0; i < block->response.count; i++)
        odds[i] = at_least(-fabs(argument(block, 0)[i]), LEAST_EXPONENT);
    block->response.kernels->exp(block->response.count, odds, odds);
}

static double logit_sum(const LossBlock *block) {
    const double *z = argument(block, 0);
    double tails[BLOCK], sum = 0;
    lesser_odds(block, tails);
    block->response.kernels->log1p(block->response.count, tails, tails);
    for (size_t i = 0; i < block->response.count; i++) {
        const Tally *tally = tally_at(block, i, 1);
        sum +=
            block->weights[i] * (tally->constant + tails[i] + weighted(z[i] > 0 ? tally->no : tally->yes, fabs(z[i])));
    }
    return sum;
}

static void logit_slopes(const LossBlock *block, double *gradient, double *curvature) {
    const double *z = argument(block, 0);
    double odds[BLOCK];
    lesser_odds(block, odds);
    for (size_t i = 0; i < block->response.count; i++) {
        const Tally *tally = tally_at(block, i, 1);
        double likely = 1 / (1 + odds[i]), surplus = odds[i] * likely - weighted(z[i] > 0 ? tally->no : tally->yes, 1);
        gradient[i] = z[i] > 0 ? -surplus : surplus;
        curvature[i] = odds[i] * likely * likely;
    }
}

static double poisson_sum(const LossBlock *block) {
    const double *rate = argument(block, 0);
    double logs[BLOCK], sum = 0;
    block->response.kernels->log(block->response.count, rate, logs);
    for (size_t i = 0; i < block->response.count; i++) {
        const Tally *tally = tally_at(block, i, INFINITY);
        sum += block->weights[i] *
               (tally->constant + rate[i] - weighted(with_barrier(block, tally->yes, rate[i]), logs[i]));
    }
    return sum;
}

static void poisson_slopes(const LossBlock *block, double *gradient, double *curvature) {
    const double *rate = argument(block, 0);
    for (size_t i = 0; i < block->response.count; i++) {
        double ratio = weighted(with_barrier(block, tally_at(block, i, INFINITY)->yes, rate[i]), 1 / rate[i]);
        gradient[i] = 1 - ratio;
        curvature[i] = (block->barrier > 0 ? ratio : 1) / at_least(rate[i], LEAST_VARIANCE);
    }
}

/* Fills each category's chance at site i, and returns the logarithm of the normalizer. */
static double softmax(const LossBlock *block, size_t i, double *chances) {
    int count = block->response.argument_count;
    double greatest = -INFINITY, total = 0;
    for (int k = 0; k < count; k++)
        greatest = at_least(argument(block, k)[i], greatest);
    for (int k = 0; k < count; k++) {
        chances[k] = exp(at_least(argument(block, k)[i] - greatest, LEAST_EXPONENT));
        total += chances[k];
    }
    for (int k = 0; k < count; k++)
        chances[k] /= total;
    return greatest + log(total);
}

static double categorical_sum(const LossBlock *block) {
    double chances[MAX_ARGUMENTS], sum = 0;
    for (size_t i = 0; i < block->response.count; i++) {
        const Outcomes *truth = &block->outcomes[i];
        double normalizer = softmax(block, i, chances);
        for (size_t o = 0; o < truth->count; o++) {
            bool known = truth->values[o] < block->response.argument_count;
            double loss = known ? normalizer - argument(block, (int)truth->values[o])[i] : INFINITY;
            sum += block->weights[i] * weighted(truth->weights[o], loss);
        }
    }
    return sum;
}

static void categorical_slopes(const LossBlock *block, double *gradient, double *curvature) {
    int count = block->response.argument_count;
    double chances[MAX_ARGUMENTS];
    for (size_t i = 0; i < block->response.count; i++) {
        softmax(block, i, chances);
        for (int a = 0; a < count; a++) {
            double others = 0; /* 1 - chances[a] would round to 0 too soon */
            for (int b = 0; b < count; b++) {
                column(curvature, a * count + b)[i] = -chances[a] * chances[b];
                others += b == a ? 0 : chances[b];
            }
            column(curvature, a * count + a)[i] = chances[a] * others;
            column(gradient, a)[i] = chances[a];
        }
        const Outcomes *truth = &block->outcomes[i];
        for (size_t o = 0; o < truth->count; o++)
            if (truth->values[o] < count)
                column(gradient, (int)truth->values[o])[i] -= weighted(truth->weights[o], 1);
    }
}

const Loss *loss_of(const Family *family) {
    static const struct {
        const Family *family;
        Loss loss;
    } losses[] = {
        {&normal_family, {normal_sum, normal_slopes, .convex = true}},
        {&student_t_family, {student_sum, student_slopes, .convex = false}},
        {&bernoulli_family, {binomial_sum, binomial_slopes, .convex = true, .has_edge = true}},
        {&bernoulli_logit_family, {logit_sum, logit_slopes, .convex = true}},
        {&binomial_family, {binomial_sum, binomial_slopes, .convex = true, .has_edge = true}},
        {&poisson_family, {poisson_sum, poisson_slopes, .convex = true, .has_edge = true}},
        {&categorical_logit_family, {categorical_sum, categorical_slopes, .convex = true}},
    };
    size_t row = 0;
    while (losses[row].family != family)
        row++;
    return &losses[row].loss;
}
