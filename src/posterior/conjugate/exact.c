#include "posterior/conjugate/exact.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "posterior/conjugate/state.h"

static bool compute_features(void *context, const double *x, double *row) {
    ExactShared *shared = context;
    const Process *process = shared->process;
    const Node *noise_node = &process->graph.nodes[process->arguments[1]];
    double noise = noise_node->operation == OP_CONSTANT
                       ? noise_node->constant
                       : evaluator_response(&shared->evaluator, x, shared->prior_means).arguments[1];
    double mean = graph_affine_terms(&process->graph, process->arguments[0], x, shared->size, row, shared->scratch);
    double prior_variance = 0;
    for (int k = 0; k < shared->size; k++) {
        mean += row[k] * shared->prior_means[k];
        row[k] /= noise;
        prior_variance += row[k] * row[k] * shared->prior_variances[k];
    }
    row[shared->size] = mean;
    row[shared->size + 1] = noise;
    if (noise > 0 && isfinite(noise) && isfinite(mean) && isfinite(prior_variance))
        return true;

    Response response;
    Failure *failure = shared->setup->failure;
    if (evaluator_checked_response(&shared->evaluator, x, shared->prior_means, &response, failure))
        failure_raise(failure, STATUS_NUMERICAL_FAILURE, process->response_place,
                      "the prior variance of the mean of y: %s is too large, beside its noise, to compute with",
                      process->response_text);
    return false;
}

static void set_checkpoint(Exact *exact) {
    regression_copy(&exact->at_checkpoint, &exact->now);
    exact->checkpoint++;
    exact->shrinkage = 1;
    exact->downdate_count = 0;
}

static void reset(Posterior *posterior, StreamKey key) {
    (void)key;
    Exact *exact = (Exact *)posterior;
    regression_reset(&exact->now, exact->shared->prior_variances);
    memset(exact->coefficients, 0, sizeof exact->coefficients);
    exact->errors_for = NO_KEY;
    exact->sample.count = 0;
    set_checkpoint(exact);
}

/* The posterior at one site. */
typedef struct {
    double prior_mean, noise;
    double shift, leverage; /* the change in the mean since the prior, and its variance, in units of the noise */
} SiteMoments;

static SiteMoments predict(Exact *exact, Site site, double *decorrelated) {
    const Regression *regression = &exact->now;
    const double *row = features_at(exact->shared->features, site);
    if (!row)
        return (SiteMoments){NAN, NAN, NAN, NAN};
    regression_decorrelate(regression, row, decorrelated);
    return (SiteMoments){row[regression->size], row[regression->size + 1],
                         regression->kernels->dot(regression->size, decorrelated, regression->means),
                         regression_variance(regression, decorrelated)};
}

static Assessment assess(SiteMoments prediction, double error, double rate) {
    double squared = error * error, leverage = prediction.leverage;
    double log_peak = -log(prediction.noise) - 0.5 * LOG_2PI;
    Assessment assessment = {
        .log_predictive = log_peak - 0.5 * (log(1 + leverage) + squared / (1 + leverage)),
        .expected_log_likelihood = log_peak - 0.5 * (squared + leverage),
    };
    assessment.log_evidence =
        rate == 1 ? assessment.log_predictive
                  : rate * log_peak - 0.5 * (log(1 + rate * leverage) + rate * squared / (1 + rate * leverage));
    return assessment;
}

static Assessment observe(Posterior *posterior, Site site, double y) {
    Exact *exact = (Exact *)posterior;
    double decorrelated[MAX_PARAMETERS], rate = posterior->rate;
    SiteMoments prediction = predict(exact, site, decorrelated);
    if (isnan(prediction.noise))
        return (Assessment){NAN, NAN, NAN};

    double scaled_y = (y - prediction.prior_mean) / prediction.noise;
    Downdate *downdate = &exact->downdates[exact->downdate_count++];
    regression_update(&exact->now, decorrelated, scaled_y, 1 / rate, downdate->gain);
    regression_combine(&exact->now, exact->now.means, exact->now.size, exact->coefficients);
    downdate->precision = rate / (1 + rate * prediction.leverage);
    exact->shrinkage *= 1 + rate * prediction.leverage;
    if (exact->shrinkage > MAX_SHRINKAGE || exact->downdate_count == MAX_DOWNDATES)
        set_checkpoint(exact);
    exact->errors_for = NO_KEY;
    exact->sample.count = 0;
    return assess(prediction, scaled_y - prediction.shift, rate);
}

const double *exact_leverages(Exact *exact, Leverages *leverages, FeatureTable *table, size_t count) {
    const Kernels *kernels = exact->now.kernels;
    bool afresh = leverages->checkpoint != exact->checkpoint;
    if (!afresh && leverages->downdates == exact->downdate_count)
        return leverages->ratios;
    if (afresh) {
        leverages->ratios = reserve(leverages->ratios, &leverages->capacity, count, sizeof(double));
        memset(leverages->ratios, 0, count * sizeof(double));
        leverages->downdates = 0;
    }
    double work[FEATURE_BLOCK];
    for (FeatureBlock block = {0}; feature_table_next(table, &block);) {
        double *ratios = leverages->ratios + block.first;
        for (int j = 0; afresh && j < exact->now.size; j++) {
            regression_decorrelate_block(&exact->at_checkpoint, &block, j, work);
            kernels->add_parabola(block.count, work, 0, exact->at_checkpoint.variances[j], 0, ratios);
        }
        for (int d = leverages->downdates; d < exact->downdate_count; d++) {
            feature_block_combine(&block, kernels, exact->downdates[d].gain, exact->now.size, work);
            kernels->add_parabola(block.count, work, 0, -exact->downdates[d].precision, 0, ratios);
        }
    }
    leverages->checkpoint = exact->checkpoint;
    leverages->downdates = exact->downdate_count;
    return leverages->ratios;
}

static double information(Posterior *posterior, const double *x) {
    double decorrelated[MAX_PARAMETERS];
    return 0.5 * log1p(predict((Exact *)posterior, (Site){x, NO_CANDIDATE}, decorrelated).leverage);
}

static bool information_bounds(Posterior *posterior, double *bounds) {
    Exact *exact = (Exact *)posterior;
    const Setup *setup = posterior->setup;
    size_t count = setup->candidates.count;
    FeatureTable *table = features_of(exact->shared->features, &setup->candidates);
    setup->kernels->log1p(count, exact_leverages(exact, &exact->at_candidates, table, count), bounds);
    setup->kernels->scale_shift(count, bounds, 0.5, 0, bounds);
    return true;
}

static void forecast(Posterior *posterior, Site site, Mixture *mixture) {
    double decorrelated[MAX_PARAMETERS];
    SiteMoments at = predict((Exact *)posterior, site, decorrelated);
    mixture_add(mixture, (Component){
                             .family = &normal_family,
                             .arguments = {at.prior_mean + at.noise * at.shift, at.noise * sqrt(1 + at.leverage)},
                             .weight = 1,
                         });
}

void exact_block_means(const Exact *exact, const FeatureBlock *block, const double *coefficients, double *means) {
    const Kernels *kernels = exact->now.kernels;
    int size = exact->now.size;
    feature_block_combine(block, kernels, coefficients, size, means);
    kernels->multiply_add(block->count, means, feature_column(block, size + 1), feature_column(block, size), means);
}

static void table_means(const Exact *exact, FeatureTable *table, double *means) {
    for (FeatureBlock block = {0}; feature_table_next(table, &block);)
        exact_block_means(exact, &block, exact->coefficients, means + block.first);
}

static void predictive_means(Posterior *posterior, const Points *sites, double *means) {
    Exact *exact = (Exact *)posterior;
    table_means(exact, features_of(exact->shared->features, sites), means);
}

static void draw(Posterior *posterior, Stream *stream, const Points *sites, size_t first, size_t count,
                 Ensemble *ensemble) {
    Exact *exact = (Exact *)posterior;
    const Regression *regression = &exact->now;
    FeatureTable *table = features_of(exact->shared->features, sites);
    gsl_rng generator = stream_generator(stream);
    double weights[MAX_PARAMETERS], coefficients[MAX_PARAMETERS], means[FEATURE_BLOCK];
    for (size_t d = first; d < first + count; d++) {
        ensemble->families[d] = &normal_family;
        ensemble->argument_counts[d] = 2;
        for (int j = 0; j < regression->size; j++)
            weights[j] = regression->means[j] + gsl_ran_gaussian_ziggurat(&generator, sqrt(regression->variances[j]));
        regression_combine(regression, weights, regression->size, coefficients);
        for (FeatureBlock block = {0}; feature_table_next(table, &block);) {
            exact_block_means(exact, &block, coefficients, means);
            for (size_t i = 0; i < block.count; i++) {
                double *arguments = ensemble->arguments + ((block.first + i) * ensemble->count + d) * ensemble->width;
                arguments[0] = means[i];
                arguments[1] = feature_column(&block, regression->size + 1)[i];
            }
        }
    }
}

static int mean_factor(Posterior *posterior, const Points *sites, double *factor, double *noise_variances) {
    Exact *exact = (Exact *)posterior;
    const Regression *regression = &exact->now;
    FeatureTable *table = features_of(exact->shared->features, sites);
    double decorrelated[FEATURE_BLOCK];
    for (FeatureBlock block = {0}; feature_table_next(table, &block);) {
        const double *noise = feature_column(&block, regression->size + 1);
        regression->kernels->multiply(block.count, noise, noise, noise_variances + block.first);
        for (int j = 0; j < regression->size; j++) {
            regression_decorrelate_block(regression, &block, j, decorrelated);
            double deviation = sqrt(regression->variances[j]);
            for (size_t i = 0; i < block.count; i++)
                factor[(block.first + i) * regression->size + j] = decorrelated[i] * deviation * noise[i];
        }
    }
    return regression->size;
}

static void test_set_means(Posterior *posterior, const TestSet *test_set, double *means) {
    Exact *exact = (Exact *)posterior;
    table_means(exact, features_of_test_set(exact->shared->features, test_set), means);
}

static void moments(Posterior *posterior, double *means, double *deviations) {
    Exact *exact = (Exact *)posterior;
    quantities_moments(exact->shared->quantities, &exact->now, means, deviations);
}

static void ranks(Posterior *posterior, const double *values, double *out) {
    Exact *exact = (Exact *)posterior;
    quantities_ranks(exact->shared->quantities, &exact->now, values, out);
}

static double quantile(Posterior *posterior, int quantity, double probability) {
    Exact *exact = (Exact *)posterior;
    return quantities_quantile(exact->shared->quantities, &exact->now, quantity, probability);
}

void exact_covariance_factor(const Posterior *posterior, double *factor) {
    const Exact *exact = (const Exact *)posterior;
    int size = exact->now.size;
    memset(factor, 0, (size_t)size * size * sizeof *factor);
    for (int j = 0; j < size; j++) {
        double deviation = sqrt(exact->now.variances[j]);
        factor[j * size + j] = deviation;
        for (int i = 0; i < j; i++)
            factor[i * size + j] = regression_column(&exact->now, j)[i] * deviation;
    }
}

static ParameterSample parameter_sample(Posterior *posterior, int process) {
    (void)process;
    Exact *exact = (Exact *)posterior;
    if (exact->sample.count > 0)
        return exact->sample;
    if (!exact->vectors)
        exact->vectors = vectors_new(posterior->model->process, &exact->arena);
    double means[MAX_PARAMETERS];
    for (int k = 0; k < exact->now.size; k++)
        means[k] = exact->shared->prior_means[k] + exact->coefficients[k];
    exact->sample = vectors_place(exact->vectors, &exact->now, means);
    return exact->sample;
}

static void exact_free(Posterior *posterior) {
    Exact *exact = (Exact *)posterior;
    if (exact->owns_shared) {
        features_free(exact->shared->features);
        quantities_free(exact->shared->quantities);
        deallocate(exact->shared->truth);
    }
    deallocate(exact->at_candidates.ratios);
    deallocate(exact->at_test_set.ratios);
    deallocate(exact->errors);
    arena_free(&exact->arena);
    deallocate(exact);
}

static const BeliefMethods belief_methods = {
    .effective_samples = posterior_no_samples,
    .free = exact_free,
    .reset = reset,
    .observe = observe,
    .moments = moments,
    .ranks = ranks,
    .quantile = quantile,
    .parameter_sample = parameter_sample,
};

static const InformationMethods information_methods = {
    .at = information,
    .bounds = information_bounds,
    .at_candidate = posterior_information_at_candidate,
    .forecast = forecast,
    .predictive_means = predictive_means,
    .draw = draw,
    .mean_factor = mean_factor,
};

static const ScoringMethods scoring_methods = {
    .log_predictive = exact_test_set_log_predictive,
    .means = test_set_means,
    .randomized_risk = exact_randomized_risk,
    .risk = exact_risk,
};

static ExactShared *shared_new(const Setup *setup, const Process *process, Arena *arena) {
    ExactShared *shared = ARENA_NEW(arena, ExactShared, 1);
    shared->setup = setup;
    shared->process = process;
    shared->size = process->parameter_count;
    for (int k = 0; k < shared->size; k++) {
        const double *prior = process->parameters[k].prior.arguments;
        shared->prior_means[k] = prior[0];
        shared->prior_variances[k] = prior[1] * prior[1];
    }
    shared->evaluator = evaluator_make(process, setup->condition->target, false, arena);
    shared->scratch = ARENA_NEW(arena, double, 2 * process->graph.count);
    shared->features = features_new(setup, shared->size + 2, compute_features, shared);
    shared->quantities = quantities_new(process, setup->kernels);
    return shared;
}

Posterior *exact_new(const Setup *setup, const Model *model, double rate, Posterior *sibling) {
    Exact *exact = NEW(Exact, 1);
    Arena *arena = &exact->arena;
    exact->base = (Posterior){.belief = &belief_methods,
                              .information = &information_methods,
                              .scoring = &scoring_methods,
                              .setup = setup,
                              .model = model,
                              .rate = rate};
    exact->owns_shared = !sibling;
    exact->shared = sibling ? ((Exact *)sibling)->shared : shared_new(setup, model->process, arena);
    int size = exact->shared->size;
    exact->now = regression_make(size, setup->kernels, arena);
    exact->at_checkpoint = regression_make(size, setup->kernels, arena);
    for (int d = 0; d < MAX_DOWNDATES; d++)
        exact->downdates[d].gain = ARENA_NEW(arena, double, size);
    return &exact->base;
}

/* The features, and for each rate the leverages and errors, at the candidates and the test sites. */
double exact_bytes(const Workload *load, const Process *process) {
    double width = process->parameter_count + 2;
    return features_bytes(load->candidates, width) + features_bytes(load->test_sites, width) +
           sizeof(double) * load->rates * (load->candidates + 2 * load->test_sites);
}
