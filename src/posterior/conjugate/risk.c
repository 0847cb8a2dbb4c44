/* The risks of a normal predictive, which need only the truth's mean and variance at each site. */
#include <math.h>

#include "posterior/conjugate/state.h"

/* The truth at a site of the test set, in units of the noise there. */
enum { TRUTH_MEAN, TRUTH_VARIANCE, TRUTH_COLUMNS };

static void prepare_truth(ExactShared *shared, const TestSet *test_set) {
    size_t count = test_set->sites.count;
    shared->truth = reserve(shared->truth, &shared->truth_capacity, TRUTH_COLUMNS * count, sizeof(double));
    shared->least_risk = 0.5 * LOG_2PI;
    double log_noise[FEATURE_BLOCK];
    for (FeatureBlock block = {0}; feature_table_next(features_of_test_set(shared->features, test_set), &block);) {
        const double *mean = feature_column(&block, shared->size), *noise = feature_column(&block, shared->size + 1);
        for (size_t i = 0, site = block.first; i < block.count; i++, site++) {
            const Outcomes *truth = &test_set->outcomes[site];
            bool finite = isfinite(truth->variance);
            shared->truth[TRUTH_MEAN * count + site] = finite ? (truth->mean - mean[i]) / noise[i] : 0;
            shared->truth[TRUTH_VARIANCE * count + site] = finite ? truth->variance / noise[i] / noise[i] : INFINITY;
        }
        shared->setup->kernels->log(block.count, noise, log_noise);
        shared->least_risk += shared->setup->kernels->dot(block.count, log_noise, test_set->site_weights + block.first);
    }
    shared->truth_for = test_set->key;
}

static const double *test_set_errors(Exact *exact, const TestSet *test_set) {
    ExactShared *shared = exact->shared;
    if (exact->errors_for == test_set->key)
        return exact->errors;
    if (shared->truth_for != test_set->key)
        prepare_truth(shared, test_set);
    const Kernels *kernels = exact->now.kernels;
    size_t count = test_set->sites.count;
    double *errors = exact->errors = reserve(exact->errors, &exact->error_capacity, count, sizeof(double));
    for (FeatureBlock block = {0}; feature_table_next(features_of_test_set(shared->features, test_set), &block);)
        feature_block_combine(&block, kernels, exact->coefficients, shared->size, errors + block.first);
    kernels->subtract(count, errors, shared->truth + TRUTH_MEAN * count, errors);
    kernels->multiply_add(count, errors, errors, shared->truth + TRUTH_VARIANCE * count, errors);
    exact->errors_for = test_set->key;
    return errors;
}

static const double *test_set_leverages(Exact *exact, const TestSet *test_set) {
    if (exact->leverages_for != test_set->key)
        exact->at_test_set.checkpoint = 0;
    exact->leverages_for = test_set->key;
    return exact_leverages(exact, &exact->at_test_set, features_of_test_set(exact->shared->features, test_set),
                           test_set->sites.count);
}

double exact_risk(Posterior *posterior, const TestSet *test_set) {
    Exact *exact = (Exact *)posterior;
    const Kernels *kernels = exact->now.kernels;
    const double *errors = test_set_errors(exact, test_set), *leverages = test_set_leverages(exact, test_set);
    double sum = 0, variances[FEATURE_BLOCK], terms[FEATURE_BLOCK];
    for (size_t first = 0; first < test_set->sites.count; first += FEATURE_BLOCK) {
        size_t count = smaller(test_set->sites.count - first, FEATURE_BLOCK);
        kernels->scale_shift(count, leverages + first, 1, 1, variances);
        kernels->divide(count, errors + first, variances, terms);
        kernels->log(count, variances, variances);
        sum += kernels->dot(count, terms, test_set->site_weights + first) +
               kernels->dot(count, variances, test_set->site_weights + first);
    }
    return exact->shared->least_risk + 0.5 * sum;
}

double exact_randomized_risk(Posterior *posterior, const TestSet *test_set) {
    Exact *exact = (Exact *)posterior;
    const Kernels *kernels = exact->now.kernels;
    double error = kernels->dot(test_set->sites.count, test_set_errors(exact, test_set), test_set->site_weights);
    double leverage = kernels->dot(test_set->sites.count, test_set_leverages(exact, test_set), test_set->site_weights);
    return exact->shared->least_risk + 0.5 * (error + leverage);
}

void exact_test_set_log_predictive(Posterior *posterior, const TestSet *test_set, double *log_predictive) {
    Exact *exact = (Exact *)posterior;
    const double *leverages = test_set_leverages(exact, test_set);
    double means[FEATURE_BLOCK];
    for (FeatureBlock block = {0};
         feature_table_next(features_of_test_set(exact->shared->features, test_set), &block);) {
        exact_block_means(exact, &block, exact->coefficients, means);
        for (size_t i = 0, site = block.first; i < block.count; i++, site++) {
            double deviation = feature_column(&block, exact->now.size + 1)[i] * sqrt(1 + leverages[site]);
            double log_peak = -log(deviation) - 0.5 * LOG_2PI, precision = 1 / deviation;
            for (size_t o = test_set->first_outcome[site]; o < test_set->first_outcome[site + 1]; o++) {
                double z = (test_set->values[o] - means[i]) * precision;
                log_predictive[o] = log_peak - 0.5 * z * z;
            }
        }
    }
}
