#include "posterior/exact.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "posterior/exact_quantities.h"

#define LOG_2PI 1.8378770664093454836

/* The variances at many sites follow the posterior by rank-one downdates, which lose as many digits as the variance
 * shrinks. So they start afresh from a checkpoint once it may have shrunk this much, or after this many observations.
 * The observations alone fix the checkpoints, so the bits do not depend on when the variances were asked for. */
enum { MAX_SHRINKAGE = 256, MAX_DOWNDATES = 32 };

/* The truth at a site of the survey, in units of the noise there. */
enum { TRUTH_MEAN, TRUTH_VARIANCE, TRUTH_COLUMNS };

/* What the posteriors at all rates have in common. A site's features are the slopes of the mean in units of the noise,
 * then the mean at the prior means, then the noise's standard deviation. */
typedef struct {
    const Scene *scene;
    const Process *process;
    int size;
    double prior_means[MAX_PARAMETERS], prior_variances[MAX_PARAMETERS];
    Evaluator evaluator;
    double *scratch;
    Features *features;
    Quantities *quantities;

    const Survey *survey;
    bool truth_ready;
    double *truth; /* TRUTH_COLUMNS columns */
    size_t truth_capacity;
    double least_risk; /* E[log of the noise] + log √2π: what is left of the risk with no error and no variance */
} Shared;

/* The posterior variance of the mean, over the noise variance, at each site of a table. */
typedef struct {
    double *ratios;
    size_t capacity;
    uint64_t checkpoint;
    int downdates;
} Leverages;

typedef struct {
    double *gain;
    double precision;
} Downdate;

typedef struct {
    Posterior base;
    Shared *shared;
    bool owns_shared;
    Regression now, at_checkpoint;
    double coefficients[MAX_PARAMETERS]; /* the posterior means less the prior means */

    uint64_t checkpoint;
    double shrinkage;
    int downdate_count;
    Downdate downdates[MAX_DOWNDATES];
    Leverages at_candidates, at_survey;

    bool errors_ready;
    double *errors; /* E[(y - predictive mean)²] at each site of the survey, in units of the noise */
    size_t error_capacity;
    Arena arena;
} Exact;

static bool compute_features(void *context, const double *x, double *row) {
    Shared *shared = context;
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
    Failure *failure = shared->scene->failure;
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
    exact->errors_ready = false;
    set_checkpoint(exact);
}

/* The posterior at one site. */
typedef struct {
    double prior_mean, noise;
    double shift, leverage; /* the change in the mean since the prior, and its variance, in units of the noise */
} Prediction;

static Prediction predict(Exact *exact, Site site, double *decorrelated) {
    const Regression *regression = &exact->now;
    const double *row = features_at(exact->shared->features, site);
    if (!row)
        return (Prediction){NAN, NAN, NAN, NAN};
    regression_decorrelate(regression, row, decorrelated);
    return (Prediction){row[regression->size], row[regression->size + 1],
                        regression->kernels->dot(regression->size, decorrelated, regression->means),
                        regression_variance(regression, decorrelated)};
}

static Assessment assess(Prediction prediction, double error, double rate) {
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
    Prediction prediction = predict(exact, site, decorrelated);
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
    exact->errors_ready = false;
    return assess(prediction, scaled_y - prediction.shift, rate);
}

static void add_squares(const Kernels *kernels, size_t count, double *values, double scale, double *sums) {
    kernels->multiply(count, values, values, values);
    kernels->accumulate(count, values, scale, sums);
}

static const double *leverages_at(Exact *exact, Leverages *leverages, FeatureTable *table, size_t count) {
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
            add_squares(kernels, block.count, work, exact->at_checkpoint.variances[j], ratios);
        }
        for (int d = leverages->downdates; d < exact->downdate_count; d++) {
            feature_block_combine(&block, kernels, exact->downdates[d].gain, exact->now.size, work);
            add_squares(kernels, block.count, work, -exact->downdates[d].precision, ratios);
        }
    }
    leverages->checkpoint = exact->checkpoint;
    leverages->downdates = exact->downdate_count;
    return leverages->ratios;
}

static double information_at(Posterior *posterior, Site site) {
    double decorrelated[MAX_PARAMETERS];
    return 0.5 * log1p(predict((Exact *)posterior, site, decorrelated).leverage);
}

static double information(Posterior *posterior, const double *x) {
    return information_at(posterior, (Site){x, NO_CANDIDATE});
}

static double candidate_information(Posterior *posterior, size_t candidate, double to_beat) {
    (void)to_beat;
    return information_at(posterior, scene_site(posterior->scene, candidate));
}

static bool information_bounds(Posterior *posterior, double *bounds) {
    Exact *exact = (Exact *)posterior;
    const Scene *scene = posterior->scene;
    size_t count = scene->candidates.count;
    FeatureTable *table = features_of(exact->shared->features, &scene->candidates);
    scene->kernels->log1p(count, leverages_at(exact, &exact->at_candidates, table, count), bounds);
    scene->kernels->scale_shift(count, bounds, 0.5, 0, bounds);
    return true;
}

static void forecast(Posterior *posterior, Site site, Mixture *mixture) {
    double decorrelated[MAX_PARAMETERS];
    Prediction at = predict((Exact *)posterior, site, decorrelated);
    mixture_add(mixture, (Component){
                             .family = family_of(FAMILY_NORMAL),
                             .arguments = {at.prior_mean + at.noise * at.shift, at.noise * sqrt(1 + at.leverage)},
                             .weight = 1,
                         });
}

static void block_means(const Exact *exact, const FeatureBlock *block, const double *coefficients, double *means) {
    const Kernels *kernels = exact->now.kernels;
    int size = exact->now.size;
    feature_block_combine(block, kernels, coefficients, size, means);
    kernels->multiply_add(block->count, means, feature_column(block, size + 1), feature_column(block, size), means);
}

static void table_means(const Exact *exact, FeatureTable *table, double *means) {
    for (FeatureBlock block = {0}; feature_table_next(table, &block);)
        block_means(exact, &block, exact->coefficients, means + block.first);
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
        ensemble->families[d] = family_of(FAMILY_NORMAL);
        ensemble->argument_counts[d] = 2;
        for (int j = 0; j < regression->size; j++)
            weights[j] = regression->means[j] + gsl_ran_gaussian_ziggurat(&generator, sqrt(regression->variances[j]));
        regression_combine(regression, weights, regression->size, coefficients);
        for (FeatureBlock block = {0}; feature_table_next(table, &block);) {
            block_means(exact, &block, coefficients, means);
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

static void set_survey(Posterior *posterior, const Survey *survey) {
    Exact *exact = (Exact *)posterior;
    features_set_survey(exact->shared->features, survey);
    exact->shared->survey = survey;
    exact->shared->truth_ready = exact->errors_ready = false;
    exact->at_survey.checkpoint = 0;
}

static void prepare_truth(Shared *shared) {
    const Survey *survey = shared->survey;
    size_t count = survey->sites.count;
    shared->truth = reserve(shared->truth, &shared->truth_capacity, TRUTH_COLUMNS * count, sizeof(double));
    shared->least_risk = 0.5 * LOG_2PI;
    double log_noise[FEATURE_BLOCK];
    for (FeatureBlock block = {0}; feature_table_next(features_of_survey(shared->features), &block);) {
        const double *mean = feature_column(&block, shared->size), *noise = feature_column(&block, shared->size + 1);
        for (size_t i = 0, site = block.first; i < block.count; i++, site++) {
            const Outcomes *truth = &survey->outcomes[site];
            bool finite = isfinite(truth->variance);
            shared->truth[TRUTH_MEAN * count + site] = finite ? (truth->mean - mean[i]) / noise[i] : 0;
            shared->truth[TRUTH_VARIANCE * count + site] = finite ? truth->variance / noise[i] / noise[i] : INFINITY;
        }
        shared->scene->kernels->log(block.count, noise, log_noise);
        shared->least_risk += shared->scene->kernels->dot(block.count, log_noise, survey->site_weights + block.first);
    }
    shared->truth_ready = true;
}

static const double *survey_errors(Exact *exact) {
    Shared *shared = exact->shared;
    if (exact->errors_ready)
        return exact->errors;
    if (!shared->truth_ready)
        prepare_truth(shared);
    const Kernels *kernels = exact->now.kernels;
    size_t count = shared->survey->sites.count;
    double *errors = exact->errors = reserve(exact->errors, &exact->error_capacity, count, sizeof(double));
    for (FeatureBlock block = {0}; feature_table_next(features_of_survey(shared->features), &block);)
        feature_block_combine(&block, kernels, exact->coefficients, shared->size, errors + block.first);
    kernels->subtract(count, errors, shared->truth + TRUTH_MEAN * count, errors);
    kernels->multiply_add(count, errors, errors, shared->truth + TRUTH_VARIANCE * count, errors);
    exact->errors_ready = true;
    return errors;
}

static const double *survey_leverages(Exact *exact) {
    Shared *shared = exact->shared;
    return leverages_at(exact, &exact->at_survey, features_of_survey(shared->features), shared->survey->sites.count);
}

static double risk(Posterior *posterior) {
    Exact *exact = (Exact *)posterior;
    const Kernels *kernels = exact->now.kernels;
    const Survey *survey = exact->shared->survey;
    const double *errors = survey_errors(exact), *leverages = survey_leverages(exact);
    double sum = 0, variances[FEATURE_BLOCK], terms[FEATURE_BLOCK];
    for (size_t first = 0; first < survey->sites.count; first += FEATURE_BLOCK) {
        size_t count = smaller(survey->sites.count - first, FEATURE_BLOCK);
        kernels->scale_shift(count, leverages + first, 1, 1, variances);
        kernels->divide(count, errors + first, variances, terms);
        kernels->log(count, variances, variances);
        sum += kernels->dot(count, terms, survey->site_weights + first) +
               kernels->dot(count, variances, survey->site_weights + first);
    }
    return exact->shared->least_risk + 0.5 * sum;
}

static double randomized_risk(Posterior *posterior) {
    Exact *exact = (Exact *)posterior;
    const Kernels *kernels = exact->now.kernels;
    const Survey *survey = exact->shared->survey;
    double error = kernels->dot(survey->sites.count, survey_errors(exact), survey->site_weights);
    double leverage = kernels->dot(survey->sites.count, survey_leverages(exact), survey->site_weights);
    return exact->shared->least_risk + 0.5 * (error + leverage);
}

static void survey_log_predictive(Posterior *posterior, double *log_predictive) {
    Exact *exact = (Exact *)posterior;
    const Survey *survey = exact->shared->survey;
    const double *leverages = survey_leverages(exact);
    double means[FEATURE_BLOCK];
    for (FeatureBlock block = {0}; feature_table_next(features_of_survey(exact->shared->features), &block);) {
        block_means(exact, &block, exact->coefficients, means);
        for (size_t i = 0, site = block.first; i < block.count; i++, site++) {
            double deviation = feature_column(&block, exact->now.size + 1)[i] * sqrt(1 + leverages[site]);
            double log_peak = -log(deviation) - 0.5 * LOG_2PI, precision = 1 / deviation;
            for (size_t o = survey->first_outcome[site]; o < survey->first_outcome[site + 1]; o++) {
                double z = (survey->values[o] - means[i]) * precision;
                log_predictive[o] = log_peak - 0.5 * z * z;
            }
        }
    }
}

static void survey_means(Posterior *posterior, double *means) {
    Exact *exact = (Exact *)posterior;
    table_means(exact, features_of_survey(exact->shared->features), means);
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

static void exact_free(Posterior *posterior) {
    Exact *exact = (Exact *)posterior;
    if (exact->owns_shared) {
        features_free(exact->shared->features);
        quantities_free(exact->shared->quantities);
        free(exact->shared->truth);
    }
    free(exact->at_candidates.ratios);
    free(exact->at_survey.ratios);
    free(exact->errors);
    arena_free(&exact->arena);
    free(exact);
}

static const PosteriorType exact_type = {
    .free = exact_free,
    .reset = reset,
    .observe = observe,
    .information = information,
    .information_bounds = information_bounds,
    .candidate_information = candidate_information,
    .forecast = forecast,
    .predictive_means = predictive_means,
    .draw = draw,
    .mean_factor = mean_factor,
    .set_survey = set_survey,
    .survey_log_predictive = survey_log_predictive,
    .survey_means = survey_means,
    .randomized_risk = randomized_risk,
    .risk = risk,
    .moments = moments,
    .ranks = ranks,
    .quantile = quantile,
};

static Shared *shared_new(const Scene *scene, const Process *process, Arena *arena) {
    Shared *shared = ARENA_NEW(arena, Shared, 1);
    shared->scene = scene;
    shared->process = process;
    shared->size = process->parameter_count;
    for (int k = 0; k < shared->size; k++) {
        const double *prior = process->parameters[k].prior.arguments;
        shared->prior_means[k] = prior[0];
        shared->prior_variances[k] = prior[1] * prior[1];
    }
    shared->evaluator = evaluator_make(process, scene->condition->target, false, arena);
    shared->scratch = ARENA_NEW(arena, double, 2 * process->graph.count);
    shared->features = features_new(scene, shared->size + 2, compute_features, shared);
    shared->quantities = quantities_new(process, scene->kernels);
    return shared;
}

Posterior *exact_new(const Scene *scene, const Model *model, double rate, Posterior *sibling) {
    Exact *exact = NEW(Exact, 1);
    Arena *arena = &exact->arena;
    exact->base = (Posterior){&exact_type, scene, model, rate};
    exact->owns_shared = !sibling;
    exact->shared = sibling ? ((Exact *)sibling)->shared : shared_new(scene, model->process, arena);
    int size = exact->shared->size;
    exact->now = regression_make(size, scene->kernels, arena);
    exact->at_checkpoint = regression_make(size, scene->kernels, arena);
    for (int d = 0; d < MAX_DOWNDATES; d++)
        exact->downdates[d].gain = ARENA_NEW(arena, double, size);
    return &exact->base;
}
