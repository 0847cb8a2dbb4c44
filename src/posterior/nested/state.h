/* The inside of a nested posterior. Given order k, the noise variance is inv_gamma(shape, scales[k]) and the
 * coefficients are normal, with the regression's first k + 1 features and its covariance times that variance. */
#pragma once

#include "posterior/conjugate/regression.h"

typedef struct RankedOrders RankedOrders;

/* Every order's predictive mean and leverage at a block of sites, found only as far up as they are needed. */
typedef struct {
    FeatureBlock block;
    int height; /* how many orders are filled */
    double *means, *leverages;
} OrderPredictions;

/* Not a power of two, so that one site's orders do not all fall into one set of the cache. */
enum { ORDER_STRIDE = FEATURE_BLOCK + 8 };

/* What the posteriors at all rates have in common. */
typedef struct {
    const Setup *setup;
    const Nested *nested;
    Features *features;
    RankedOrders *ranked;
    Mixture mixture;
    OrderPredictions predictions;
    double *node_values;
    double *work, *coefficients; /* these and the next three have a value for each order */
    double *decorrelated, *means, *leverages;
} NestedShared;

/* The posterior over order and noise. */
typedef struct {
    double shape;
    double *scales, *log_scales;
    double *weights, *log_weights;
} Orders;

typedef struct {
    Posterior base;
    NestedShared *shared;
    bool owns_shared;
    int count; /* of orders */
    Regression regression;
    Orders orders, trial;
    Arena arena;
} NestedPosterior;

/* Fills the shared decorrelated, means and leverages: each order's predictive mean at the site, and the variance of
 * that over the noise variance. False after a failure. */
bool nested_predict(NestedPosterior *posterior, Site site);

/* The shared predictions by order, set to just before a table's first block. */
OrderPredictions *nested_predictions(NestedPosterior *posterior);
bool predictions_next(OrderPredictions *predictions, FeatureTable *table);
void predictions_extend(OrderPredictions *predictions, const Regression *regression, int height);

/* How many orders it takes to hold all that have at least this weight. */
int nested_height(const NestedPosterior *posterior, double least_weight);

/* The posterior's methods, from information.c, curves.c, risk.c and quantities.c. */
double nested_information(Posterior *base, const double *x);
bool nested_information_bounds(Posterior *base, double *bounds);
void nested_forecast(Posterior *base, Site site, Mixture *mixture);

void nested_predictive_means(Posterior *base, const Points *sites, double *means);
void nested_test_set_means(Posterior *base, const TestSet *test_set, double *means);
void nested_draw(Posterior *base, Stream *stream, const Points *sites, size_t first, size_t count, Ensemble *ensemble);
int nested_mean_factor(Posterior *base, const Points *sites, double *factor, double *noise_variances);

RankedOrders *ranked_orders_new(int order_count, Arena *arena);
void nested_test_set_log_predictive(Posterior *base, const TestSet *test_set, double *log_predictive);
double nested_randomized_risk(Posterior *base, const TestSet *test_set);

void nested_moments(Posterior *base, double *means, double *deviations);
void nested_ranks(Posterior *base, const double *values, double *ranks);
double nested_quantile(Posterior *base, int quantity, double probability);
