/* Mutual information under a nested model: what y tells of the order, plus what it tells given the order. */
#include <gsl/gsl_sf_gamma.h>
#include <gsl/gsl_sf_psi.h>
#include <math.h>

#include "posterior/nested/state.h"

/* An order of weight w adds at most w (1 - log w) to what y tells of the order: here, 2e-8. */
static const double LEAST_WEIGHT = 1e-9;

static void add_components(const NestedPosterior *posterior, Mixture *mixture) {
    const NestedShared *shared = posterior->shared;
    const Orders *orders = &posterior->orders;
    const Family *student_t = &student_t_family;
    double kept = 0;
    for (int k = 0; k < posterior->count; k++)
        kept += orders->weights[k] >= LEAST_WEIGHT ? orders->weights[k] : 0;
    for (int k = 0; k < posterior->count; k++) {
        if (!(orders->weights[k] >= LEAST_WEIGHT))
            continue;
        double scale = sqrt(orders->scales[k] / orders->shape * (1 + shared->leverages[k]));
        mixture_add(mixture, (Component){student_t,
                                         {2 * orders->shape, shared->means[k], scale},
                                         orders->weights[k] / kept,
                                         .member = k});
    }
}

void nested_forecast(Posterior *base, Site site, Mixture *mixture) {
    NestedPosterior *posterior = (NestedPosterior *)base;
    if (nested_predict(posterior, site))
        add_components(posterior, mixture);
    else
        mixture_add(mixture, (Component){&normal_family, {0, 1}, .weight = 1});
}

/* What y tells of the noise variance when the mean is known: the entropy of a Student t less E[that of its normal]. */
static double noise_information(double shape) {
    if (shape > 1e4) /* where the terms below would cancel */
        return 0.25 / shape;
    double psi = gsl_sf_psi(shape);
    return (shape + 0.5) * (gsl_sf_psi(shape + 0.5) - psi) - gsl_sf_lnpoch(shape, 0.5) + 0.5 * (psi - 1);
}

double nested_information(Posterior *base, const double *x) {
    NestedPosterior *posterior = (NestedPosterior *)base;
    NestedShared *shared = posterior->shared;
    const Kernels *kernels = shared->setup->kernels;
    if (!nested_predict(posterior, (Site){x, NO_CANDIDATE}))
        return NAN;
    kernels->log1p(posterior->count, shared->leverages, shared->work);
    double information = noise_information(posterior->orders.shape) +
                         0.5 * kernels->dot(posterior->count, shared->work, posterior->orders.weights);

    shared->mixture.count = 0;
    add_components(posterior, &shared->mixture);
    if (shared->mixture.count == 1)
        return information;
    Entropies entropies = mixture_entropies(&shared->mixture, kernels);
    return information + entropies.whole - entropies.given_component;
}

/* The noise variance is the order's scale times u, and u has one distribution under every order. So y tells at most
 * noise_information of u, and given u it is a mixture of normals. That has no more entropy than one normal with its
 * variance, nor than its parts plus the choice between them. Both bounds close as the orders come to agree. */
static void bound_block(const NestedPosterior *posterior, const OrderPredictions *predictions, double *bounds) {
    const Orders *orders = &posterior->orders;
    const Kernels *kernels = posterior->regression.kernels;
    size_t count = predictions->block.count;
    double mean[FEATURE_BLOCK] = {0}, variance[FEATURE_BLOCK] = {0}, within[FEATURE_BLOCK] = {0}, work[FEATURE_BLOCK];
    for (int k = 0; k < predictions->height; k++)
        kernels->accumulate(count, predictions->means + k * ORDER_STRIDE, orders->weights[k], mean);

    double order_entropy = 0, mean_scale = 0, mean_log_scale = 0;
    for (int k = 0; k < predictions->height; k++) {
        const double *leverages = predictions->leverages + k * ORDER_STRIDE;
        double weight = orders->weights[k];
        kernels->subtract(count, predictions->means + k * ORDER_STRIDE, mean, work);
        kernels->add_parabola(count, work, 0, weight * orders->shape, 0, variance);
        kernels->accumulate(count, leverages, weight * orders->scales[k], variance);
        kernels->log1p(count, leverages, work);
        kernels->accumulate(count, work, 0.5 * weight, within);
        order_entropy -= weight * orders->log_weights[k];
        mean_scale += weight * orders->scales[k];
        mean_log_scale += weight * orders->log_scales[k];
    }
    double noise = noise_information(orders->shape);
    for (size_t i = 0; i < count; i++)
        bounds[i] = noise + fmin(0.5 * (log(mean_scale + variance[i]) - mean_log_scale), within[i] + order_entropy);
}

bool nested_information_bounds(Posterior *base, double *bounds) {
    /* Covers the orders left out, and the error of the quadrature in the values that the bounds are compared with. */
    const double slack = 1e-6;
    NestedPosterior *posterior = (NestedPosterior *)base;
    const Points *candidates = &base->setup->candidates;
    FeatureTable *table = features_of(posterior->shared->features, candidates);
    int height = nested_height(posterior, 1e-3 * LEAST_WEIGHT);
    for (OrderPredictions *predictions = nested_predictions(posterior); predictions_next(predictions, table);) {
        predictions_extend(predictions, &posterior->regression, height);
        bound_block(posterior, predictions, bounds + predictions->block.first);
    }
    base->setup->kernels->scale_shift(candidates->count, bounds, 1, slack, bounds);
    return false;
}
