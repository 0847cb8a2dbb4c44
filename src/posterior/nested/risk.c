/* The risks of a nested posterior, whose predictive is a mixture of Student t distributions, one for each order. */
#include <gsl/gsl_sf_psi.h>
#include <gsl/gsl_sort.h>
#include <math.h>

#include "posterior/nested/state.h"
#include "stats/gamma.h"
#include "stats/log_sum.h"

/* An order is left out at an outcome if, even at its peak, it could not change the risk at that site by this much. */
static const double TOLERANCE = 1e-5;
/* The log of a sum below which some of its terms may have been lost. */
static const double LEAST_LOG_SUM = -650;

/* The orders stand in falling order of their peaks, so that those that count at an outcome are the first few. */
struct RankedOrders {
    size_t *ranking;
    int *heights;         /* of the predictions by order that holds the first so many orders */
    double *log_peaks;    /* of weight × greatest density, whatever the leverage */
    double *peaks, power; /* as shares of the first */

    /* At one site. An order's term is level × (1 + precision × (y - mean)²) ^ -power. */
    double *means, *precisions, *levels;
    double *terms;
};

RankedOrders *ranked_orders_new(int order_count, Arena *arena) {
    RankedOrders *work = ARENA_NEW(arena, RankedOrders, 1);
    *work = (RankedOrders){
        .ranking = ARENA_NEW(arena, size_t, order_count),
        .heights = ARENA_NEW(arena, int, order_count),
        .log_peaks = ARENA_NEW(arena, double, order_count),
        .peaks = ARENA_NEW(arena, double, order_count),
        .means = ARENA_NEW(arena, double, order_count),
        .precisions = ARENA_NEW(arena, double, order_count),
        .levels = ARENA_NEW(arena, double, order_count),
        .terms = ARENA_NEW(arena, double, (size_t)order_count *MAX_OUTCOMES),
    };
    return work;
}

static void rank_orders(const NestedPosterior *posterior, RankedOrders *work) {
    const Orders *orders = &posterior->orders;
    double *depths = posterior->shared->work;
    double constant = log_rising_excess(orders->shape, 0.5) + 0.5 * (log(orders->shape) - LOG_2PI);
    for (int k = 0; k < posterior->count; k++)
        depths[k] = 0.5 * orders->log_scales[k] - orders->log_weights[k] - constant;
    gsl_sort_index(work->ranking, depths, 1, posterior->count);
    int height = 0;
    for (int r = 0; r < posterior->count; r++) {
        height = (int)larger(height, work->ranking[r] + 1);
        work->heights[r] = height;
        work->log_peaks[r] = -depths[work->ranking[r]];
        work->peaks[r] = work->log_peaks[r] - work->log_peaks[0];
    }
    posterior->regression.kernels->exp(posterior->count, work->peaks, work->peaks);
    work->power = orders->shape + 0.5;
}

/* Fills the terms' means, precisions and levels at site i of the block, for the first `count` orders. */
static void gather(NestedPosterior *posterior, OrderPredictions *predictions, size_t i, int count) {
    RankedOrders *work = posterior->shared->ranked;
    predictions_extend(predictions, &posterior->regression, work->heights[count - 1]);
    for (int r = 0; r < count; r++) {
        size_t k = work->ranking[r];
        double shrinkage = 1 / (1 + predictions->leverages[k * ORDER_STRIDE + i]);
        work->means[r] = predictions->means[k * ORDER_STRIDE + i];
        work->precisions[r] = 0.5 * shrinkage / posterior->orders.scales[k];
        work->levels[r] = work->peaks[r] * sqrt(shrinkage);
    }
}

/* The first order's term is a floor under the predictive, against which the others are judged. Returns the greatest
 * of the counts of orders. */
static int count_orders(const NestedPosterior *posterior, const Outcomes *outcomes, int *counts) {
    const RankedOrders *work = posterior->shared->ranked;
    const Kernels *kernels = posterior->regression.kernels;
    double spreads[MAX_OUTCOMES], shares[MAX_OUTCOMES];
    kernels->parabola(outcomes->count, outcomes->values, work->means[0], work->precisions[0], 0, spreads);
    kernels->log1p(outcomes->count, spreads, spreads);
    kernels->scale_shift(outcomes->count, outcomes->weights, 1 / (TOLERANCE * work->levels[0]), 0, shares);
    kernels->log(outcomes->count, shares, shares);
    int count = 1, greatest = 1;
    for (size_t o = 0; o < outcomes->count; o++) {
        double least_peak = work->log_peaks[0] - work->power * spreads[o] - shares[o];
        while (count < posterior->count && work->log_peaks[count] > least_peak)
            count++;
        while (count > 1 && work->log_peaks[count - 1] <= least_peak)
            count--;
        counts[o] = count;
        greatest = count > greatest ? count : greatest;
    }
    return greatest;
}

static void fill_spreads(const RankedOrders *work, int count, double y, double *restrict terms) {
    for (int r = 0; r < count; r++)
        terms[r] = work->precisions[r] * (y - work->means[r]) * (y - work->means[r]);
}

/* The log predictive summed in logs, for a y so far out that the terms underflow. */
static double far_tail(const NestedPosterior *posterior, int count, double y) {
    const RankedOrders *work = posterior->shared->ranked;
    double sum = -INFINITY;
    for (int r = 0; r < count; r++) {
        double shrinkage = 2 * work->precisions[r] * posterior->orders.scales[work->ranking[r]];
        double spread = log1p(work->precisions[r] * (y - work->means[r]) * (y - work->means[r]));
        sum = log_add(sum, work->log_peaks[r] + 0.5 * log(shrinkage) - work->power * spread);
    }
    return sum;
}

static void site_log_predictive(NestedPosterior *posterior, OrderPredictions *predictions, size_t i,
                                const Outcomes *outcomes, double *out) {
    const RankedOrders *work = posterior->shared->ranked;
    const Kernels *kernels = posterior->regression.kernels;
    int counts[MAX_OUTCOMES];
    gather(posterior, predictions, i, 1);
    gather(posterior, predictions, i, count_orders(posterior, outcomes, counts));

    size_t total = 0;
    for (size_t o = 0; o < outcomes->count; total += counts[o++])
        fill_spreads(work, counts[o], outcomes->values[o], work->terms + total);
    /* 1 + a term would round away what a huge power brings back. */
    if (work->power > 1e6) {
        kernels->log1p(total, work->terms, work->terms);
    } else {
        kernels->scale_shift(total, work->terms, 1, 1, work->terms);
        kernels->log(total, work->terms, work->terms);
    }
    kernels->scale_shift(total, work->terms, -work->power, 0, work->terms);
    kernels->exp(total, work->terms, work->terms);
    for (size_t o = 0, first = 0; o < outcomes->count; first += counts[o++])
        out[o] = kernels->dot(counts[o], work->terms + first, work->levels);
    kernels->log(outcomes->count, out, out);
    for (size_t o = 0; o < outcomes->count; o++)
        out[o] =
            out[o] > LEAST_LOG_SUM ? out[o] + work->log_peaks[0] : far_tail(posterior, counts[o], outcomes->values[o]);
}

void nested_test_set_log_predictive(Posterior *base, const TestSet *test_set, double *log_predictive) {
    NestedPosterior *posterior = (NestedPosterior *)base;
    rank_orders(posterior, posterior->shared->ranked);
    FeatureTable *table = features_of_test_set(posterior->shared->features, test_set);
    for (OrderPredictions *predictions = nested_predictions(posterior); predictions_next(predictions, table);)
        for (size_t i = 0, site = predictions->block.first; i < predictions->block.count; i++, site++)
            site_log_predictive(posterior, predictions, i, &test_set->outcomes[site],
                                log_predictive + test_set->first_outcome[site]);
}

/* The block's part of E[e² × shape / scale + leverage], over sites, outcomes and orders. */
static double block_error(const NestedPosterior *posterior, const OrderPredictions *predictions,
                          const TestSet *test_set) {
    const Kernels *kernels = posterior->regression.kernels;
    const Orders *orders = &posterior->orders;
    size_t count = predictions->block.count;
    const double *site_weights = test_set->site_weights + predictions->block.first;
    double true_means[FEATURE_BLOCK], errors[FEATURE_BLOCK], true_variance = 0, sum = 0;
    for (size_t i = 0; i < count; i++) {
        const Outcomes *truth = &test_set->outcomes[predictions->block.first + i];
        true_means[i] = truth->mean;
        true_variance += site_weights[i] * truth->variance;
    }
    if (!isfinite(true_variance))
        return INFINITY;
    for (int k = 0; k < predictions->height; k++) {
        kernels->subtract(count, predictions->means + k * ORDER_STRIDE, true_means, errors);
        kernels->multiply(count, errors, errors, errors);
        double error = true_variance + kernels->dot(count, errors, site_weights);
        double leverage = kernels->dot(count, predictions->leverages + k * ORDER_STRIDE, site_weights);
        sum += orders->weights[k] * (error * orders->shape / orders->scales[k] + leverage);
    }
    return sum;
}

double nested_randomized_risk(Posterior *base, const TestSet *test_set) {
    NestedPosterior *posterior = (NestedPosterior *)base;
    const Orders *orders = &posterior->orders;
    int height = nested_height(posterior, 1e-12);
    double sum = base->setup->kernels->dot(posterior->count, orders->weights, orders->log_scales);
    FeatureTable *table = features_of_test_set(posterior->shared->features, test_set);
    for (OrderPredictions *predictions = nested_predictions(posterior); predictions_next(predictions, table);) {
        predictions_extend(predictions, &posterior->regression, height);
        sum += block_error(posterior, predictions, test_set);
    }
    return 0.5 * (LOG_2PI - gsl_sf_psi(orders->shape) + sum);
}
