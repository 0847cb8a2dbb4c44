#include "posterior/nested/nested.h"

#include <gsl/gsl_sf_psi.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "posterior/nested/state.h"
#include "stats/gamma.h"

/* Smaller weights count as 0, which keeps subnormal numbers out of the sums. Their logarithms are kept. */
static const double LEAST_LOG_WEIGHT = -300;

/* Normalises the log weights, and returns the logarithm of what they summed to. */
static double weigh(Orders *orders, int count, const Kernels *kernels) {
    double *logs = orders->log_weights, *weights = orders->weights, greatest = -INFINITY, total = 0;
    kernels->log(count, orders->scales, orders->log_scales);
    for (int k = 0; k < count; k++)
        greatest = logs[k] > greatest ? logs[k] : greatest;
    for (int k = 0; k < count; k++)
        weights[k] = logs[k] - greatest < LEAST_LOG_WEIGHT ? LEAST_LOG_WEIGHT : logs[k] - greatest;
    kernels->exp(count, weights, weights);
    for (int k = 0; k < count; k++)
        total += weights[k];
    double log_total = greatest + log(total);
    kernels->scale_shift(count, logs, 1, -log_total, logs);
    kernels->scale_shift(count, weights, 1 / total, 0, weights);
    for (int k = 0; k < count; k++)
        weights[k] = logs[k] > LEAST_LOG_WEIGHT ? weights[k] : 0;
    return log_total;
}

static void reset(Posterior *base, StreamKey key) {
    (void)key;
    NestedPosterior *posterior = (NestedPosterior *)base;
    const Nested *nested = base->model->nested;
    Orders *orders = &posterior->orders;
    orders->shape = nested->noise_shape;
    for (int k = 0; k < posterior->count; k++) {
        posterior->shared->work[k] = nested->coefficient_variance;
        orders->scales[k] = nested->noise_scale;
        orders->log_weights[k] = nested->order_prior == ORDER_PRIOR_UNIFORM ? 0 : -log(k + 2) - 2 * log(log(k + 2));
    }
    regression_reset(&posterior->regression, posterior->shared->work);
    weigh(orders, posterior->count, base->setup->kernels);
}

bool nested_predict(NestedPosterior *posterior, Site site) {
    NestedShared *shared = posterior->shared;
    const Regression *regression = &posterior->regression;
    const double *basis = features_at(shared->features, site);
    if (!basis)
        return false;
    regression_decorrelate(regression, basis, shared->decorrelated);
    double mean = 0, leverage = 0;
    for (int k = 0; k < posterior->count; k++) {
        double feature = shared->decorrelated[k];
        shared->means[k] = mean += regression->means[k] * feature;
        shared->leverages[k] = leverage += regression->variances[k] * feature * feature;
    }
    return true;
}

/* Fills `trial` with the orders as they would be after y at this rate, and returns log E[p ^ rate]. */
static double try_observation(NestedPosterior *posterior, double y, double rate) {
    const Kernels *kernels = posterior->base.setup->kernels;
    const Orders *before = &posterior->orders;
    Orders *after = &posterior->trial;
    const double *means = posterior->shared->means;
    int count = posterior->count;
    /* By how much the scales grow, and not from their logarithms, which a huge shape would make cancel. */
    double *inflations = after->log_scales, *growths = after->weights;
    kernels->scale_shift(count, posterior->shared->leverages, rate, 1, inflations);
    for (int k = 0; k < count; k++) {
        double gain = 0.5 * rate * (y - means[k]) * (y - means[k]) / inflations[k];
        after->scales[k] = before->scales[k] + gain;
        growths[k] = gain / before->scales[k];
    }
    kernels->log(count, inflations, inflations);
    kernels->log1p(count, growths, growths);
    after->shape = before->shape + 0.5 * rate;
    for (int k = 0; k < count; k++)
        after->log_weights[k] =
            before->log_weights[k] - 0.5 * (inflations[k] + rate * before->log_scales[k]) - after->shape * growths[k];
    return weigh(after, count, kernels) + log_rising_excess(before->shape, 0.5 * rate) +
           0.5 * rate * (log(before->shape) - LOG_2PI);
}

static double expected_log_likelihood(const NestedPosterior *posterior, double y) {
    const Orders *orders = &posterior->orders;
    const NestedShared *shared = posterior->shared;
    for (int k = 0; k < posterior->count; k++) {
        double error = y - shared->means[k];
        shared->work[k] =
            orders->log_scales[k] + error * error * orders->shape / orders->scales[k] + shared->leverages[k];
    }
    double average = posterior->base.setup->kernels->dot(posterior->count, shared->work, orders->weights);
    return -0.5 * (LOG_2PI - gsl_sf_psi(orders->shape) + average);
}

static Assessment observe(Posterior *base, Site site, double y) {
    NestedPosterior *posterior = (NestedPosterior *)base;
    if (!nested_predict(posterior, site))
        return (Assessment){NAN, NAN, NAN};
    Assessment assessment = {
        .log_predictive = try_observation(posterior, y, 1),
        .expected_log_likelihood = expected_log_likelihood(posterior, y),
    };
    assessment.log_evidence = base->rate == 1 ? assessment.log_predictive : try_observation(posterior, y, base->rate);
    if (!isfinite(assessment.log_predictive) || !isfinite(assessment.log_evidence))
        failure_raise(base->setup->failure, STATUS_NUMERICAL_FAILURE, base->model->place,
                      "y = %g is too large for model %s to compute with", y, base->model->name);

    Orders before = posterior->orders;
    posterior->orders = posterior->trial;
    posterior->trial = before;
    NestedShared *shared = posterior->shared;
    regression_update(&posterior->regression, shared->decorrelated, y, 1 / base->rate, shared->work);
    return assessment;
}

int nested_height(const NestedPosterior *posterior, double least_weight) {
    int height = posterior->count;
    while (height > 1 && posterior->orders.weights[height - 1] < least_weight)
        height--;
    return height;
}

OrderPredictions *nested_predictions(NestedPosterior *posterior) {
    OrderPredictions *predictions = &posterior->shared->predictions;
    predictions->block = (FeatureBlock){0};
    return predictions;
}

bool predictions_next(OrderPredictions *predictions, FeatureTable *table) {
    predictions->height = 0;
    return feature_table_next(table, &predictions->block);
}

void predictions_extend(OrderPredictions *predictions, const Regression *regression, int height) {
    const Kernels *kernels = regression->kernels;
    size_t count = predictions->block.count;
    for (; predictions->height < height; predictions->height++) {
        int k = predictions->height;
        double *means = predictions->means + k * ORDER_STRIDE, *leverages = predictions->leverages + k * ORDER_STRIDE;
        regression_decorrelate_block(regression, &predictions->block, k, means);
        kernels->parabola(count, means, 0, regression->variances[k], 0, leverages);
        kernels->scale_shift(count, means, regression->means[k], 0, means);
        if (k > 0) {
            kernels->add(count, means, means - ORDER_STRIDE, means);
            kernels->add(count, leverages, leverages - ORDER_STRIDE, leverages);
        }
    }
}

static void member_probabilities(Posterior *base, double *probabilities) {
    NestedPosterior *posterior = (NestedPosterior *)base;
    memcpy(probabilities, posterior->orders.weights, posterior->count * sizeof *probabilities);
}

static void nested_free(Posterior *base) {
    NestedPosterior *posterior = (NestedPosterior *)base;
    if (posterior->owns_shared) {
        features_free(posterior->shared->features);
        mixture_free(&posterior->shared->mixture);
    }
    arena_free(&posterior->arena);
    deallocate(posterior);
}

static const BeliefMethods belief_methods = {
    .effective_samples = posterior_no_samples,
    .free = nested_free,
    .reset = reset,
    .observe = observe,
    .moments = nested_moments,
    .ranks = nested_ranks,
    .quantile = nested_quantile,
    .member_probabilities = member_probabilities,
};

static const InformationMethods information_methods = {
    .at = nested_information,
    .bounds = nested_information_bounds,
    .at_candidate = posterior_information_at_candidate,
    .forecast = nested_forecast,
    .predictive_means = nested_predictive_means,
    .draw = nested_draw,
    .mean_factor = nested_mean_factor,
};

static const ScoringMethods scoring_methods = {
    .log_predictive = nested_test_set_log_predictive,
    .means = nested_test_set_means,
    .risk = posterior_summed_risk,
    .randomized_risk = nested_randomized_risk,
};

static bool compute_basis(void *context, const double *x, double *row) {
    NestedShared *shared = context;
    return nested_basis(shared->nested, shared->setup->condition->target, x, shared->node_values, row,
                        shared->setup->failure);
}

static NestedShared *shared_new(const Setup *setup, const Nested *nested, Arena *arena) {
    int count = nested->max_order + 1;
    NestedShared *shared = ARENA_NEW(arena, NestedShared, 1);
    *shared = (NestedShared){
        .setup = setup,
        .nested = nested,
        .features = features_new(setup, count, compute_basis, shared),
        .ranked = ranked_orders_new(count, arena),
        .predictions.means = ARENA_NEW(arena, double, (size_t)ORDER_STRIDE *count),
        .predictions.leverages = ARENA_NEW(arena, double, (size_t)ORDER_STRIDE *count),
        .node_values = ARENA_NEW(arena, double, nested->graph.count),
        .work = ARENA_NEW(arena, double, count),
        .coefficients = ARENA_NEW(arena, double, count),
        .decorrelated = ARENA_NEW(arena, double, count),
        .means = ARENA_NEW(arena, double, count),
        .leverages = ARENA_NEW(arena, double, count),
    };
    return shared;
}

static Orders orders_make(int count, Arena *arena) {
    return (Orders){
        .scales = ARENA_NEW(arena, double, count),
        .log_scales = ARENA_NEW(arena, double, count),
        .weights = ARENA_NEW(arena, double, count),
        .log_weights = ARENA_NEW(arena, double, count),
    };
}

Posterior *nested_new(const Setup *setup, const Model *model, double rate, Posterior *sibling) {
    NestedPosterior *posterior = NEW(NestedPosterior, 1);
    Arena *arena = &posterior->arena;
    posterior->base = (Posterior){.belief = &belief_methods,
                                  .information = &information_methods,
                                  .scoring = &scoring_methods,
                                  .setup = setup,
                                  .model = model,
                                  .rate = rate};
    posterior->owns_shared = !sibling;
    posterior->shared = sibling ? ((NestedPosterior *)sibling)->shared : shared_new(setup, model->nested, arena);
    posterior->count = model->nested->max_order + 1;
    posterior->regression = regression_make(posterior->count, setup->kernels, arena);
    posterior->orders = orders_make(posterior->count, arena);
    posterior->trial = orders_make(posterior->count, arena);
    return &posterior->base;
}

/* A triangular factor for each rate, and the basis at the candidates and the test sites. */
double nested_bytes(const Workload *load, const Model *model) {
    double orders = model->member_count;
    return sizeof(double) * orders * (load->rates * orders / 2 + 2 * ORDER_STRIDE) +
           features_bytes(load->candidates, orders) + features_bytes(load->test_sites, orders);
}
