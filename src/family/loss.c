#include "family/loss.h"

#include <gsl/gsl_sf_gamma.h>
#include <math.h>

static double log_factorial(double n) {
    return n < 2 ? 0 : gsl_sf_lngamma(n + 1);
}

void tally_outcomes(const Outcomes *truth, double trials, Tally *tally) {
    *tally = (Tally){.trials = trials};
    double whole = isinf(trials) ? 0 : log_factorial(trials);
    for (size_t o = 0; o < truth->count; o++) {
        double y = truth->values[o], weight = truth->weights[o], rest = isinf(trials) ? 0 : trials - y;
        if (rest < 0) {
            tally->constant += unless_negligible(weight, INFINITY);
            continue;
        }
        tally->yes += weight * y;
        tally->no += weight * rest;
        tally->constant += weight * (log_factorial(y) + log_factorial(rest) - whole);
    }
}

static double chance_sum(const LossBlock *block) {
    int last = block->response.argument_count - 1;
    const double *p = loss_argument(block, last), *q = loss_argument(block, last + 1);
    double log_yes[BLOCK], log_no[BLOCK], sum = 0;
    block->response.kernels->log(block->response.count, p, log_yes);
    block->response.kernels->log(block->response.count, q, log_no);
    for (size_t i = 0; i < block->response.count; i++) {
        const Tally *tally = tally_at(block, i, last > 0 ? loss_argument(block, 0)[i] : 1);
        double yes = with_barrier(block, tally->yes, p[i]), no = with_barrier(block, tally->no, q[i]);
        sum += block->weights[i] *
               (tally->constant - unless_negligible(yes, log_yes[i]) - unless_negligible(no, log_no[i]));
    }
    return sum;
}

static void chance_slopes(const LossBlock *block, double *gradient, double *curvature) {
    int count = block->response.argument_count;
    for (size_t i = 0; i < block->response.count; i++) {
        const Tally *tally = tally_at(block, i, count > 1 ? loss_argument(block, 0)[i] : 1);
        double p = loss_argument(block, count - 1)[i], q = loss_argument(block, count)[i];
        double yes = unless_negligible(with_barrier(block, tally->yes, p), 1 / p);
        double no = unless_negligible(with_barrier(block, tally->no, q), 1 / q);
        loss_column(gradient, count - 1)[i] = no - yes;
        loss_column(curvature, count * count - 1)[i] =
            block->barrier > 0 ? yes / at_least(p, LEAST_VARIANCE) + no / at_least(q, LEAST_VARIANCE)
                               : tally->trials / at_least(p * q, LEAST_VARIANCE);
    }
}

/* The odds of the less likely outcome. */
static void lesser_odds(const LossBlock *block, double *odds) {
    for (size_t i = 0; i < block->response.count; i++)
        odds[i] = at_least(-fabs(loss_argument(block, 0)[i]), LEAST_EXPONENT);
    block->response.kernels->exp(block->response.count, odds, odds);
}

static double logit_sum(const LossBlock *block) {
    const double *z = loss_argument(block, 0);
    double tails[BLOCK], sum = 0;
    lesser_odds(block, tails);
    block->response.kernels->log1p(block->response.count, tails, tails);
    for (size_t i = 0; i < block->response.count; i++) {
        const Tally *tally = tally_at(block, i, 1);
        sum += block->weights[i] *
               (tally->constant + tails[i] + unless_negligible(z[i] > 0 ? tally->no : tally->yes, fabs(z[i])));
    }
    return sum;
}

static void logit_slopes(const LossBlock *block, double *gradient, double *curvature) {
    const double *z = loss_argument(block, 0);
    double odds[BLOCK];
    lesser_odds(block, odds);
    for (size_t i = 0; i < block->response.count; i++) {
        const Tally *tally = tally_at(block, i, 1);
        double likely = 1 / (1 + odds[i]),
               surplus = odds[i] * likely - unless_negligible(z[i] > 0 ? tally->no : tally->yes, 1);
        gradient[i] = z[i] > 0 ? -surplus : surplus;
        curvature[i] = odds[i] * likely * likely;
    }
}

const Loss chance_loss = {chance_sum, chance_slopes, .convex = true, .has_edge = true};
const Loss logit_loss = {logit_sum, logit_slopes, .convex = true};

const Loss *loss_of(const Family *family) {
    return family->loss;
}
