/* The mean of y as a function of the inputs, under a nested model: its average, its covariance and draws of it. */
#include <gsl/gsl_randist.h>
#include <math.h>

#include "posterior/nested/state.h"

/* Orders below this weight do not reach the last bit of an average. */
static const double LEAST_WEIGHT = 1e-18;

/* A feature is in the model at its own order, and at every higher one. */
static void inclusion_probabilities(const NestedPosterior *posterior, int height, double *probabilities) {
    double sum = 0;
    for (int k = height - 1; k >= 0; k--)
        probabilities[k] = sum += posterior->orders.weights[k];
}

static void table_means(NestedPosterior *posterior, FeatureTable *table, double *means) {
    const Regression *regression = &posterior->regression;
    double *weights = posterior->shared->work, *coefficients = posterior->shared->coefficients;
    int height = nested_height(posterior, LEAST_WEIGHT);
    inclusion_probabilities(posterior, height, weights);
    regression->kernels->multiply(height, weights, regression->means, weights);
    regression_combine(regression, weights, height, coefficients);
    for (FeatureBlock block = {0}; feature_table_next(table, &block);)
        feature_block_combine(&block, regression->kernels, coefficients, height, means + block.first);
}

void nested_predictive_means(Posterior *base, const Points *sites, double *means) {
    NestedPosterior *posterior = (NestedPosterior *)base;
    table_means(posterior, features_of(posterior->shared->features, sites), means);
}

void nested_test_set_means(Posterior *base, const TestSet *test_set, double *means) {
    NestedPosterior *posterior = (NestedPosterior *)base;
    table_means(posterior, features_of_test_set(posterior->shared->features, test_set), means);
}

/* Draws an order, a noise and coefficients. Returns the number of coefficients. */
static int draw_member(NestedPosterior *posterior, Stream *stream, double *deviation, double *coefficients) {
    /* A prior such as inv_gamma(0.001, 0.001) has half its mass beyond the largest double. */
    const double least_gamma = 1e-100;
    const Orders *orders = &posterior->orders;
    const Regression *regression = &posterior->regression;
    int order = 0, height = nested_height(posterior, LEAST_WEIGHT);
    double left = stream_uniform(stream);
    while (order + 1 < height && left > orders->weights[order])
        left -= orders->weights[order++];

    gsl_rng generator = stream_generator(stream);
    *deviation = sqrt(orders->scales[order] / fmax(gsl_ran_gamma(&generator, orders->shape, 1), least_gamma));
    double *weights = posterior->shared->work;
    for (int j = 0; j <= order; j++)
        weights[j] =
            regression->means[j] + gsl_ran_gaussian_ziggurat(&generator, *deviation * sqrt(regression->variances[j]));
    regression_combine(regression, weights, order + 1, coefficients);
    return order + 1;
}

void nested_draw(Posterior *base, Stream *stream, const Points *sites, size_t first, size_t count, Ensemble *ensemble) {
    NestedPosterior *posterior = (NestedPosterior *)base;
    FeatureTable *table = features_of(posterior->shared->features, sites);
    double *coefficients = posterior->shared->coefficients, deviation = 0, means[FEATURE_BLOCK];
    for (size_t d = first; d < first + count; d++) {
        int terms = draw_member(posterior, stream, &deviation, coefficients);
        ensemble->families[d] = &normal_family;
        ensemble->argument_counts[d] = 2;
        for (FeatureBlock block = {0}; feature_table_next(table, &block);) {
            feature_block_combine(&block, base->setup->kernels, coefficients, terms, means);
            for (size_t i = 0; i < block.count; i++) {
                double *arguments = ensemble->arguments + ((block.first + i) * ensemble->count + d) * ensemble->width;
                arguments[0] = means[i];
                arguments[1] = deviation;
            }
        }
    }
}

/* The covariance of the decorrelated coefficients, averaged over orders, is a diagonal plus c_i c_j T_i (1 - T_j) for
 * i >= j, with c their means and T the tail weights. Its Cholesky factor has `diagonal` on the diagonal, and
 * rows[i] × columns[j] below it. */
typedef struct {
    double *diagonal, *rows, *columns;
    double noise;
} CoefficientFactor;

static CoefficientFactor factor_coefficients(NestedPosterior *posterior, int height) {
    NestedShared *shared = posterior->shared;
    const Orders *orders = &posterior->orders;
    const Regression *regression = &posterior->regression;
    CoefficientFactor factor = {shared->work, shared->coefficients, shared->decorrelated, 0};
    /* While the noise variance has no mean, the inverse of the mean precision stands in for it. */
    double divisor = orders->shape > 1 ? orders->shape - 1 : orders->shape;
    for (int k = height - 1; k >= 0; k--) {
        factor.noise += orders->weights[k] * orders->scales[k] / divisor;
        factor.diagonal[k] = factor.noise * regression->variances[k];
    }
    inclusion_probabilities(posterior, height, factor.rows);
    double head = 0, column_squares = 0;
    for (int j = 0; j < height; j++) {
        factor.rows[j] *= regression->means[j];
        double remainder = regression->means[j] * head - factor.rows[j] * column_squares;
        factor.diagonal[j] = sqrt(factor.diagonal[j] + fmax(factor.rows[j] * remainder, 0));
        factor.columns[j] = remainder / factor.diagonal[j];
        column_squares += factor.columns[j] * factor.columns[j];
        head += orders->weights[j];
    }
    return factor;
}

int nested_mean_factor(Posterior *base, const Points *sites, double *factor, double *noise_variances) {
    NestedPosterior *posterior = (NestedPosterior *)base;
    FeatureTable *table = features_of(posterior->shared->features, sites);
    int rank = nested_height(posterior, 1e-12);
    CoefficientFactor cholesky = factor_coefficients(posterior, rank);
    for (FeatureBlock block = {0}; feature_table_next(table, &block);) {
        double feature[FEATURE_BLOCK], later[FEATURE_BLOCK] = {0};
        for (int j = rank - 1; j >= 0; j--) {
            regression_decorrelate_block(&posterior->regression, &block, j, feature);
            for (size_t i = 0; i < block.count; i++)
                factor[(block.first + i) * rank + j] =
                    feature[i] * cholesky.diagonal[j] + later[i] * cholesky.columns[j];
            base->setup->kernels->accumulate(block.count, feature, cholesky.rows[j], later);
        }
    }
    for (size_t i = 0; i < sites->count; i++)
        noise_variances[i] = cholesky.noise;
    return rank;
}
