#include "design/robust/prediction.h"

#include <math.h>

enum { DRAWS_PER_PARAMETER = 16, MAX_DRAWS = 128 };

/* Where a model is certain of a discrete answer, its own variance says that nothing can be learnt, nor go wrong. But
 * that is where a wrong answer moves the fit the most. So misfit is measured against a variance with this floor. */
static const double VARIANCE_FLOOR = 0.05;
/* Keeps logarithms and ratios finite when a response is certain. */
static const double TINY = 1e-30;
/* In noise variances. One outlier should not pass for a trend in the noise. */
static const double GREATEST_SQUARE = 16;
/* The cube root of a squared normal residual is all but normal (Wilson and Hilferty), with these moments. The square
 * itself is never more than 1 below its mean, so it would hide an input with far less noise than the rest. */
static const double CUBE_ROOT_MEAN = 0.80238, CUBE_ROOT_SD = 0.43249;
/* Tails that are too heavy for a variance are taken for Student's with 2 degrees of freedom. */
static const double INVERSE_DF_WITHOUT_VARIANCE = 0.5;

static void describe_model(Predictor *predictor, const Model *model) {
    predictor->categorical = predictor->of_log = true;
    for (int m = 0; m < model_process_count(model); m++) {
        const Process *process = model_process(model, m);
        const Family *family = process->family;
        predictor->discrete = family->discrete;
        predictor->categorical = predictor->categorical && family->unordered;
        predictor->of_log = predictor->of_log && family->positive && family->location_scale;
        predictor->parameter_count += process->parameter_count;
    }
}

Predictor predictor_make(const Setup *setup, size_t site_limit, Arena *arena) {
    const Model *model = setup->condition->model;
    Predictor predictor = {.kernels = setup->kernels, .channel_count = 1};
    predictor.conjugate = setup_conjugate(setup);
    if (predictor.conjugate) {
        predictor.column_limit = predictor.parameter_count = model_rank_limit(model);
    } else {
        describe_model(&predictor, model);
        if (predictor.categorical)
            predictor.channel_count = model_argument_width(model);
        else if (!predictor.discrete)
            predictor.channel_count = 2;
        predictor.column_limit = smaller(DRAWS_PER_PARAMETER * (predictor.parameter_count + 1), MAX_DRAWS);
        predictor.sampler = sampler_make(setup, predictor.column_limit, arena);
    }
    predictor.prediction.means = matrix_make(arena, site_limit, predictor.column_limit);
    predictor.prediction.expectations = ARENA_NEW(arena, Expectation, site_limit);
    predictor.prediction.natural_variances = ARENA_NEW(arena, double, site_limit);
    predictor.site_noises = ARENA_NEW(arena, double, site_limit);
    predictor.site_centres = ARENA_NEW(arena, double, site_limit);
    return predictor;
}

void predictor_free(Predictor *predictor) {
    sampler_free(&predictor->sampler);
}

ChannelKind predictor_kind(const Predictor *predictor, int channel) {
    if (predictor->discrete)
        return predictor->categorical ? CHANNEL_CLASS : CHANNEL_COUNT;
    return channel == 0 ? CHANNEL_LOCATION : CHANNEL_SCALE;
}

static void predict_conjugate(Predictor *predictor, Posterior *posterior, const Points *sites) {
    Prediction *prediction = &predictor->prediction;
    double *noises = predictor->site_noises, *centres = predictor->site_centres;
    prediction->means.columns = posterior->information->mean_factor(posterior, sites, prediction->means.values, noises);
    posterior->information->predictive_means(posterior, sites, centres);
    for (size_t s = 0; s < sites->count; s++) {
        double scale = sqrt(noises[s]);
        prediction->expectations[s] =
            (Expectation){.centre = centres[s], .scale = scale, .noise = noises[s], .inverse_sd = 1 / scale};
    }
}

/* Replaces each draw's logits at a site by its chances, with 0 for classes that it lacks. */
static void softmax(const Kernels *kernels, Ensemble *ensemble, size_t site) {
    size_t width = ensemble->width;
    double *block = ensemble->arguments + site * ensemble->count * width;
    for (size_t d = 0; d < ensemble->count; d++) {
        double *logits = block + d * width, peak = logits[0];
        size_t classes = ensemble->argument_counts[d];
        for (size_t k = 1; k < classes; k++)
            peak = logits[k] > peak ? logits[k] : peak;
        for (size_t k = 0; k < width; k++)
            logits[k] = k < classes ? logits[k] - peak : -INFINITY;
    }
    kernels->exp(ensemble->count * width, block, block);
    for (double *chances = block; chances < block + ensemble->count * width; chances += width) {
        double total = 0;
        for (size_t k = 0; k < width; k++)
            total += chances[k];
        for (size_t k = 0; k < width; k++)
            chances[k] /= total;
    }
}

bool predictor_visit(Predictor *predictor, const Knowledge *knowledge, const Points *sites) {
    predictor->prediction.means.rows = sites->count;
    predictor->channel_held = -1;
    if (predictor->conjugate) {
        predict_conjugate(predictor, knowledge->posterior, sites);
        return !failed(knowledge->setup->failure);
    }
    if (!sampler_draw(&predictor->sampler, knowledge, sites))
        return false;
    for (size_t s = 0; predictor->categorical && s < sites->count; s++)
        softmax(predictor->kernels, &predictor->sampler.ensemble, s);
    return true;
}

static double mean_of(size_t count, const double *values) {
    double sums[4] = {0};
    for (size_t i = 0; i < count; i += 4)
        for (size_t lane = 0; lane < 4; lane++)
            sums[lane] += values[i + lane];
    return (sums[0] + sums[1] + sums[2] + sums[3]) / count;
}

/* Turns draws into a row of a covariance's factor, and returns their mean. Equal draws give exact zeros. */
static double centre(const Kernels *kernels, size_t count, double *values) {
    double origin = values[0], scale = 1 / sqrt(count);
    kernels->scale_shift(count, values, 1, -origin, values);
    double offset = mean_of(count, values);
    kernels->scale_shift(count, values, scale, -scale * offset, values);
    return origin + offset;
}

/* A response that does more than move and stretch is read by its mean and standard deviation. The second has a floor,
 * since a censored answer may be as certain as a discrete one. Returns 1 / degrees of freedom. */
static double read_continuous(const Predictor *predictor, Response response, double *location, double *scale) {
    const Family *family = response.family;
    double information = 0, variance = 0;
    *scale = family->scale(response);
    if (family->location_scale && family->positive == predictor->of_log) {
        family->location(response, location, &information);
        return response_heaviness(response);
    }
    family->moments(response, location, &variance);
    double typical = family->positive ? *scale * *location : *scale;
    *scale = isfinite(variance) ? sqrt(fmax(variance, VARIANCE_FLOOR * typical * typical)) : typical;
    return isfinite(variance) ? 0 : INVERSE_DF_WITHOUT_VARIANCE;
}

static Expectation predict_continuous(Predictor *predictor, size_t site, ChannelKind kind, double *row) {
    const Ensemble *ensemble = &predictor->sampler.ensemble;
    size_t count = ensemble->count;
    double other_channel[MAX_DRAWS] = {0};
    double *locations = kind == CHANNEL_LOCATION ? row : other_channel;
    double *scales = kind == CHANNEL_SCALE ? row : other_channel, inverse_df = 0;
    for (size_t d = 0; d < count; d++)
        inverse_df +=
            read_continuous(predictor, ensemble_response(ensemble, site, d), &locations[d], &scales[d]) / count;
    Expectation expectation = {.scale = mean_of(count, scales), .inverse_df = inverse_df, .of_log = predictor->of_log};
    expectation.centre = centre(predictor->kernels, count, locations);
    /* The noises are the inverses of Student's Fisher informations. */
    if (kind == CHANNEL_SCALE) {
        predictor->kernels->log(count, scales, scales);
        centre(predictor->kernels, count, scales);
        expectation.noise = (1 + 3 * inverse_df) / 2;
    } else {
        expectation.noise = expectation.scale * expectation.scale * (1 + 3 * inverse_df) / (1 + inverse_df);
    }
    expectation.inverse_sd = 1 / sqrt(expectation.noise);
    return expectation;
}

static void read_logits(Predictor *predictor, size_t site, double *means, double *variances, double *naturals) {
    const Ensemble *ensemble = &predictor->sampler.ensemble;
    for (size_t d = 0; d < ensemble->count; d++) {
        double logit = ensemble_response(ensemble, site, d).arguments[0];
        naturals[d] = fabs(logit) < 1 / TINY ? logit : copysign(1 / TINY, logit);
    }
    predictor->kernels->logistic(ensemble->count, naturals, means);
    predictor->kernels->parabola(ensemble->count, means, 0.5, -1, 0.25, variances);
}

static void read_chances(Predictor *predictor, size_t site, int channel, double *means, double *variances) {
    const Ensemble *ensemble = &predictor->sampler.ensemble;
    const double *chances = ensemble_response(ensemble, site, 0).arguments + channel;
    for (size_t d = 0; d < ensemble->count; d++) {
        double chance = chances[d * ensemble->width]; /* which rounding may have taken past 0 or 1 */
        chance = chance > 0 ? chance : 0;
        means[d] = chance < 1 ? chance : 1;
    }
    /* A product keeps the digits of a tiny chance, which its odds need. */
    predictor->kernels->scale_shift(ensemble->count, means, -1, 1, variances);
    predictor->kernels->multiply(ensemble->count, means, variances, variances);
}

static void read_moments(Predictor *predictor, size_t site, double *means, double *variances) {
    const Ensemble *ensemble = &predictor->sampler.ensemble;
    for (size_t d = 0; d < ensemble->count; d++) {
        Response response = ensemble_response(ensemble, site, d);
        response.family->moments(response, &means[d], &variances[d]);
    }
}

/* mean² / variance is the odds of a Bernoulli response, n times the odds of a binomial one, and a Poisson rate. */
static void find_naturals(const Kernels *kernels, size_t count, const double *means, const double *variances,
                          double *naturals) {
    double floored[MAX_DRAWS];
    kernels->scale_shift(count, variances, 1, TINY, floored);
    kernels->parabola(count, means, -TINY, 1, 0, naturals);
    kernels->divide(count, naturals, floored, naturals);
    kernels->log(count, naturals, naturals);
}

typedef enum { FROM_LOGITS, FROM_CHANCES, FROM_MOMENTS } PredictionSource;

static PredictionSource discrete_source(const Predictor *predictor) {
    const Ensemble *ensemble = &predictor->sampler.ensemble;
    const Family *family = ensemble->families[0];
    if (predictor->categorical)
        return FROM_CHANCES;
    if (!family->binary || ensemble_run(ensemble, 0) < ensemble->count)
        return FROM_MOMENTS;
    return family->log_odds ? FROM_LOGITS : FROM_CHANCES;
}

static Expectation predict_discrete(Predictor *predictor, size_t site, int channel, PredictionSource source) {
    size_t count = predictor->column_limit;
    double *means = matrix_row(&predictor->prediction.means, site), variances[MAX_DRAWS], naturals[MAX_DRAWS];
    if (source == FROM_LOGITS) {
        read_logits(predictor, site, means, variances, naturals);
    } else {
        if (source == FROM_CHANCES)
            read_chances(predictor, site, channel, means, variances);
        else
            read_moments(predictor, site, means, variances);
        find_naturals(predictor->kernels, count, means, variances, naturals);
    }
    centre(predictor->kernels, count, naturals);
    predictor->prediction.natural_variances[site] = predictor->kernels->dot(count, naturals, naturals);
    double mean = centre(predictor->kernels, count, means), noise = fmax(mean_of(count, variances), 0);
    /* The variance that the family has at the mean: for n trials, the noise plus 1/n of the mean's own. */
    double mean_variance = predictor->kernels->dot(count, means, means);
    double per_trial = fmax(mean - noise, 0) / (mean * mean + mean_variance + TINY);
    double scale = sqrt(noise + fmin(per_trial, 1) * mean_variance + VARIANCE_FLOOR);
    return (Expectation){.centre = mean, .scale = scale, .noise = noise + 1e-12, .inverse_sd = 1 / scale};
}

const Prediction *predictor_channel(Predictor *predictor, int channel) {
    Prediction *prediction = &predictor->prediction;
    if (predictor->conjugate || predictor->channel_held == channel)
        return prediction;
    predictor->channel_held = channel;
    PredictionSource source = discrete_source(predictor);
    for (size_t s = 0; s < prediction->means.rows; s++)
        prediction->expectations[s] = predictor->discrete
                                          ? predict_discrete(predictor, s, channel, source)
                                          : predict_continuous(predictor, s, predictor_kind(predictor, channel),
                                                               matrix_row(&prediction->means, s));
    return prediction;
}

double channel_residual(ChannelKind kind, int channel, const Expectation *expectation, double y) {
    if (kind == CHANNEL_CLASS)
        y = y == channel;
    else if (expectation->of_log)
        y = log(y);
    double z = (y - expectation->centre) / expectation->scale;
    if (kind == CHANNEL_COUNT || kind == CHANNEL_CLASS)
        return z;
    /* Student's scores, each divided by its standard deviation. */
    double weight = (1 + expectation->inverse_df) / (1 + expectation->inverse_df * z * z);
    if (kind == CHANNEL_LOCATION)
        return weight * z / (expectation->scale * expectation->inverse_sd);
    return (cbrt(fmin(weight * z * z, GREATEST_SQUARE)) - CUBE_ROOT_MEAN) / CUBE_ROOT_SD;
}

double channel_residual_variance(ChannelKind kind, const Expectation *expectation) {
    bool floored = kind == CHANNEL_COUNT || kind == CHANNEL_CLASS;
    return floored ? 1 - VARIANCE_FLOOR / (expectation->scale * expectation->scale) : 1;
}
