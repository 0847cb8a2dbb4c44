/* The two quantities that a nested model reports. The noise variance is a mixture of inverse gammas. */
#include <math.h>

#include "posterior/nested/state.h"
#include "stats/quantile.h"

enum { QUANTITY_ORDER, QUANTITY_NOISE_VARIANCE };

void nested_moments(Posterior *base, double *means, double *deviations) {
    const NestedPosterior *posterior = (NestedPosterior *)base;
    const Orders *orders = &posterior->orders;
    double order = 0, scale = 0, order_variance = 0, scale_variance = 0, shape = orders->shape;
    for (int k = 0; k < posterior->count; k++) {
        order += orders->weights[k] * k;
        scale += orders->weights[k] * orders->scales[k];
    }
    means[QUANTITY_ORDER] = order;
    means[QUANTITY_NOISE_VARIANCE] = shape > 1 ? scale / (shape - 1) : INFINITY;
    if (!deviations)
        return;
    for (int k = 0; k < posterior->count; k++) {
        order_variance += orders->weights[k] * (k - order) * (k - order);
        scale_variance += orders->weights[k] * (orders->scales[k] - scale) * (orders->scales[k] - scale);
    }
    deviations[QUANTITY_ORDER] = sqrt(order_variance);
    deviations[QUANTITY_NOISE_VARIANCE] =
        shape > 2 ? sqrt(scale_variance + (scale * scale + scale_variance) / (shape - 2)) / (shape - 1) : INFINITY;
}

static double noise_rank(const NestedPosterior *posterior, double variance) {
    const Orders *orders = &posterior->orders;
    double rank = 0;
    for (int k = 0; k < posterior->count && variance > 0; k++)
        if (orders->weights[k] > 1e-16 && isfinite(orders->scales[k] / variance))
            rank += orders->weights[k] * gamma_share(orders->shape, orders->scales[k] / variance, true);
    return rank;
}

static double order_rank(const NestedPosterior *posterior, double order) {
    double rank = 0;
    for (int k = 0; k < posterior->count && k <= order; k++)
        rank += posterior->orders.weights[k] * (k < order ? 1 : 0.5);
    return rank;
}

void nested_ranks(Posterior *base, const double *values, double *ranks) {
    const NestedPosterior *posterior = (NestedPosterior *)base;
    double order = values[QUANTITY_ORDER], variance = values[QUANTITY_NOISE_VARIANCE];
    ranks[QUANTITY_ORDER] = isnan(order) ? NAN : fmin(order_rank(posterior, order), 1);
    ranks[QUANTITY_NOISE_VARIANCE] = isnan(variance) ? NAN : fmin(noise_rank(posterior, variance), 1);
}

static double order_quantile(const NestedPosterior *posterior, double probability) {
    int order = 0;
    double up_to = posterior->orders.weights[0];
    while (up_to < probability - 1e-12 && order + 1 < posterior->count)
        up_to += posterior->orders.weights[++order];
    return order;
}

/* By bisection of the logarithm over all that a double holds, since a vague prior's quantiles may be anywhere. */
static double noise_quantile(const NestedPosterior *posterior, double probability) {
    double low = -700, high = 700;
    if (noise_rank(posterior, exp(high)) < probability)
        return INFINITY;
    for (int halving = 0; halving < 60; halving++) {
        double middle = 0.5 * (low + high);
        if (noise_rank(posterior, exp(middle)) < probability)
            low = middle;
        else
            high = middle;
    }
    return exp(high);
}

double nested_quantile(Posterior *base, int quantity, double probability) {
    const NestedPosterior *posterior = (NestedPosterior *)base;
    return quantity == QUANTITY_ORDER ? order_quantile(posterior, probability) : noise_quantile(posterior, probability);
}
