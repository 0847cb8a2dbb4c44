#include "family/loss.h"

#include "family/parts.h"
#include "family/shared.h"

double site_loss(const LossBlock *block, size_t i) {
    double arguments[MAX_ARGUMENTS], logs[MAX_OUTCOMES], loss = 0;
    Response response = block_item(&block->response, i, arguments);
    const Outcomes *truth = &block->outcomes[i];
    response_log_densities(response, block->response.kernels, truth->count, truth->values, logs);
    for (size_t o = 0; o < truth->count; o++)
        if (!(response.family->positive && logs[o] == -INFINITY && truth->weights[o] < NEGLIGIBLE_NEGATIVES))
            loss -= unless_negligible(truth->weights[o], logs[o]);
    return loss;
}

Outcomes log_moments_at(const LossBlock *block, size_t i) {
    Tally *tally = &block->tallies[i];
    if (isnan(tally->trials)) {
        Outcomes logs = log_moments(&block->outcomes[i]);
        *tally = (Tally){.log_mean = logs.mean, .log_variance = logs.variance};
    }
    return (Outcomes){.total = 1, .mean = tally->log_mean, .variance = tally->log_variance};
}

static double trials_at(const LossBlock *block, size_t i) {
    return block->response.family->counts_trials ? loss_argument(block, 0)[i] : 1;
}

void tally_outcomes(const Outcomes *truth, double trials, Tally *tally) {
    *tally = (Tally){.trials = trials};
    for (size_t o = 0; o < truth->count; o++) {
        double y = truth->values[o], weight = truth->weights[o], rest = isinf(trials) ? 0 : trials - y;
        if (rest < 0) {
            tally->constant += unless_negligible(weight, INFINITY);
            continue;
        }
        tally->yes += weight * y;
        tally->no += weight * rest;
        tally->constant += weight * (isinf(trials) ? log_factorial(y) : -log_choose(trials, y));
    }
}

static double chance_sum(const LossBlock *block) {
    int last = block->response.argument_count - 1;
    const double *p = loss_argument(block, last), *q = loss_argument(block, last + 1);
    double log_yes[BLOCK], log_no[BLOCK], sum = 0;
    block->response.kernels->log(block->response.count, p, log_yes);
    block->response.kernels->log(block->response.count, q, log_no);
    for (size_t i = 0; i < block->response.count; i++) {
        const Tally *tally = tally_at(block, i, trials_at(block, i));
        if (tally->trials > HUGE_COUNT) {
            sum += block->weights[i] * site_loss(block, i);
            continue;
        }
        double yes = with_barrier(block, tally->yes, p[i]), no = with_barrier(block, tally->no, q[i]);
        sum += block->weights[i] *
               (tally->constant - unless_negligible(yes, log_yes[i]) - unless_negligible(no, log_no[i]));
    }
    return sum;
}

static void chance_slopes(const LossBlock *block, double *gradient, double *curvature) {
    int count = block->response.argument_count;
    for (size_t i = 0; i < block->response.count; i++) {
        const Tally *tally = tally_at(block, i, trials_at(block, i));
        double p = loss_argument(block, count - 1)[i], q = loss_argument(block, count)[i];
        double yes = unless_negligible(with_barrier(block, tally->yes, p), 1 / p);
        double no = unless_negligible(with_barrier(block, tally->no, q), 1 / q);
        loss_column(gradient, count - 1)[i] = no - yes;
        loss_column(curvature, count * count - 1)[i] =
            block->barrier > 0 ? yes / at_least(p, LEAST_VARIANCE) + no / at_least(q, LEAST_VARIANCE)
                               : tally->trials / at_least(p * q, LEAST_VARIANCE);
    }
}

static const double *logits_of(const LossBlock *block) {
    return loss_argument(block, block->response.argument_count - 1);
}

/* The odds of the less likely outcome. */
static void lesser_odds(const LossBlock *block, double *odds) {
    const double *z = logits_of(block);
    for (size_t i = 0; i < block->response.count; i++)
        odds[i] = at_least(-fabs(z[i]), LEAST_EXPONENT);
    block->response.kernels->exp(block->response.count, odds, odds);
}

static double logit_sum(const LossBlock *block) {
    const double *z = logits_of(block);
    double tails[BLOCK], sum = 0;
    lesser_odds(block, tails);
    block->response.kernels->log1p(block->response.count, tails, tails);
    for (size_t i = 0; i < block->response.count; i++) {
        const Tally *tally = tally_at(block, i, trials_at(block, i));
        double barrier = isinf(z[i]) ? 0 : block->barrier;
        double against = unless_negligible((z[i] > 0 ? tally->no : tally->yes) + barrier, fabs(z[i]));
        double loss = tally->constant + (tally->trials + 2 * barrier) * tails[i] + against;
        sum += block->weights[i] * (tally->trials > HUGE_COUNT ? site_loss(block, i) : loss);
    }
    return sum;
}

static void logit_slopes(const LossBlock *block, double *gradient, double *curvature) {
    int count = block->response.argument_count;
    const double *z = logits_of(block);
    double odds[BLOCK];
    lesser_odds(block, odds);
    for (size_t i = 0; i < block->response.count; i++) {
        const Tally *tally = tally_at(block, i, trials_at(block, i));
        double barrier = isinf(z[i]) ? 0 : block->barrier, trials = tally->trials + 2 * barrier;
        double likely = 1 / (1 + odds[i]), unlikely = odds[i] * likely;
        double against = unless_negligible((z[i] > 0 ? tally->no : tally->yes) + barrier, 1);
        double surplus = trials * unlikely - against;
        loss_column(gradient, count - 1)[i] = z[i] > 0 ? -surplus : surplus;
        loss_column(curvature, count * count - 1)[i] =
            barrier > 0 ? against * likely * likely + (trials - against) * unlikely * unlikely
                        : trials * unlikely * likely;
    }
}

const Loss chance_loss = {chance_sum, chance_slopes, .convex = true, .has_edge = true};
const Loss logit_loss = {logit_sum, logit_slopes, .convex = true};
const Loss chance_by_logit_loss = {logit_sum, logit_slopes, .convex = true, .has_edge = true};

static double general_sum(const LossBlock *block) {
    double sum = 0;
    for (size_t i = 0; i < block->response.count; i++)
        sum += block->weights[i] * site_loss(block, i);
    return sum;
}

/* The slope of the loss at each outcome, by a central difference, or a one-sided one at the edge of what is valid. */
static void find_scores(const Kernels *kernels, Response response, int argument, double step, const Outcomes *truth,
                        double *scores) {
    double arguments[MAX_ARGUMENTS], ends[2], logs[2][MAX_OUTCOMES];
    Response moved = {response.family, response.argument_count, copy_arguments(response, arguments)};
    for (int end = 0; end < 2; end++) {
        arguments[argument] = response.arguments[argument] + (end ? step : -step);
        if (response.family->objection(moved, false))
            arguments[argument] = response.arguments[argument];
        ends[end] = arguments[argument];
        response_log_densities(moved, kernels, truth->count, truth->values, logs[end]);
    }
    for (size_t o = 0; o < truth->count; o++) {
        double score = (logs[0][o] - logs[1][o]) / (ends[1] - ends[0]);
        scores[o] = isfinite(score) ? score : 0;
    }
}

/* The curvature is the outer product of the scores, under the truth. */
static void general_slopes(const LossBlock *block, double *gradient, double *curvature) {
    const Kernels *kernels = block->response.kernels;
    int count = block->response.argument_count;
    double arguments[MAX_ARGUMENTS], units[MAX_ARGUMENTS], scores[MAX_ARGUMENTS][MAX_OUTCOMES];
    for (size_t i = 0; i < block->response.count; i++) {
        Response response = block_item(&block->response, i, arguments);
        const Outcomes *truth = &block->outcomes[i];
        response.family->units(response, units);
        for (int a = 0; a < count; a++) {
            if (!(block->moving >> a & 1))
                continue;
            find_scores(kernels, response, a, 1e-4 * units[a], truth, scores[a]);
            loss_column(gradient, a)[i] = kernels->dot(truth->count, truth->weights, scores[a]);
            for (int b = 0; b <= a; b++)
                if (block->moving >> b & 1)
                    loss_column(curvature, count * a + b)[i] = loss_column(curvature, count * b + a)[i] =
                        kernels->co_deviation(truth->count, truth->weights, scores[a], 0, scores[b], 0);
        }
    }
}

const Loss *loss_of(const Family *family) {
    static const Loss general = {general_sum, general_slopes, .convex = false};
    return family->loss ? family->loss : &general;
}
