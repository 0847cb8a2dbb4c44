#include "design/robust/reading.h"

#include <math.h>
#include <string.h>

enum { DRAWS_PER_PARAMETER = 16, MAX_DRAWS = 128 };

/* Where a model is certain of a discrete answer, its own variance says that nothing can be learnt, nor go wrong. But
 * that is where a wrong answer moves the fit the most. So misfit is measured against a variance with this floor. */
static const double VARIANCE_FLOOR = 0.05;
/* Keeps logarithms and ratios finite when a response is certain. */
static const double TINY = 1e-30;
/* In noise variances. One outlier should not pass for a trend in the noise. */
static const double GREATEST_SQUARE = 16;

static void describe_model(Reader *reader, const Model *model) {
    int count = model->kind == MODEL_ONE_OF ? model->member_count : 1;
    reader->categorical = true;
    for (int m = 0; m < count; m++) {
        const Process *process = model->kind == MODEL_ONE_OF ? model->members[m]->process : model->process;
        reader->discrete = process->family->discrete;
        reader->categorical = reader->categorical && process->family == &categorical_logit_family;
        reader->parameter_count += process->parameter_count;
    }
}

Reader reader_make(const Setup *setup, size_t site_limit, Arena *arena) {
    const Model *model = setup->condition->model;
    Reader reader = {.kernels = setup->kernels, .channel_count = 1};
    reader.conjugate = setup_conjugate(setup);
    if (reader.conjugate) {
        reader.column_limit = reader.parameter_count = model_rank_limit(model);
    } else {
        describe_model(&reader, model);
        reader.channel_count = reader.categorical ? model_argument_width(model) : reader.discrete ? 1 : 2;
        reader.column_limit = smaller(DRAWS_PER_PARAMETER * (reader.parameter_count + 1), MAX_DRAWS);
        reader.sampler = sampler_make(setup, reader.column_limit, arena);
    }
    reader.reading.means = matrix_make(arena, site_limit, reader.column_limit);
    reader.reading.expectations = ARENA_NEW(arena, Expectation, site_limit);
    reader.reading.natural_variances = ARENA_NEW(arena, double, site_limit);
    reader.work = ARENA_NEW(arena, double, larger(site_limit, reader.column_limit));
    reader.more_work = ARENA_NEW(arena, double, larger(site_limit, reader.column_limit));
    return reader;
}

void reader_free(Reader *reader) {
    sampler_free(&reader->sampler);
}

ChannelKind reader_kind(const Reader *reader, int channel) {
    if (reader->discrete)
        return reader->categorical ? CHANNEL_CLASS : CHANNEL_COUNT;
    return channel == 0 ? CHANNEL_LOCATION : CHANNEL_SCALE;
}

static void read_conjugate(Reader *reader, Posterior *posterior, const Points *sites) {
    Reading *reading = &reader->reading;
    double *noises = reader->work, *centres = reader->more_work;
    reading->means.columns = posterior->information->mean_factor(posterior, sites, reading->means.values, noises);
    posterior->information->predictive_means(posterior, sites, centres);
    for (size_t s = 0; s < sites->count; s++) {
        double scale = sqrt(noises[s]);
        reading->expectations[s] = (Expectation){centres[s], scale, 0, noises[s], 1 / scale};
    }
}

/* Replaces each draw's logits at a site by its chances, with 0 for classes that it lacks. */
static void soften(const Kernels *kernels, Ensemble *ensemble, size_t site) {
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

bool reader_visit(Reader *reader, const Knowledge *knowledge, const Points *sites) {
    reader->reading.means.rows = sites->count;
    reader->channel_read = -1;
    if (reader->conjugate) {
        read_conjugate(reader, knowledge->posterior, sites);
        return !failed(knowledge->setup->failure);
    }
    if (!sampler_draw(&reader->sampler, knowledge, sites))
        return false;
    for (size_t s = 0; reader->categorical && s < sites->count; s++)
        soften(reader->kernels, &reader->sampler.ensemble, s);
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

static Expectation read_continuous(Reader *reader, size_t site, ChannelKind kind, double *row) {
    const Ensemble *ensemble = &reader->sampler.ensemble;
    size_t count = ensemble->count;
    double *locations = kind == CHANNEL_LOCATION ? row : reader->work;
    double *scales = kind == CHANNEL_SCALE ? row : reader->work, heaviness = 0;
    for (size_t d = 0; d < count; d++) {
        Response response = ensemble_response(ensemble, site, d);
        locations[d] = response.arguments[response.argument_count - 2];
        scales[d] = response.arguments[response.argument_count - 1];
        if (response.family == &student_t_family)
            heaviness += 1 / (response.arguments[0] * count);
    }
    Expectation expectation = {.scale = mean_of(count, scales), .heaviness = heaviness};
    expectation.centre = centre(reader->kernels, count, locations);
    /* The noises are the inverses of Student's Fisher informations. */
    if (kind == CHANNEL_SCALE) {
        reader->kernels->log(count, scales, scales);
        centre(reader->kernels, count, scales);
        expectation.noise = (1 + 3 * heaviness) / 2;
    } else {
        expectation.noise = expectation.scale * expectation.scale * (1 + 3 * heaviness) / (1 + heaviness);
    }
    expectation.gearing = 1 / sqrt(expectation.noise);
    return expectation;
}

static void read_logits(Reader *reader, size_t site, double *means, double *variances, double *naturals) {
    const Ensemble *ensemble = &reader->sampler.ensemble;
    for (size_t d = 0; d < ensemble->count; d++) {
        double logit = ensemble_response(ensemble, site, d).arguments[0];
        naturals[d] = fabs(logit) < 1 / TINY ? logit : copysign(1 / TINY, logit);
    }
    reader->kernels->logistic(ensemble->count, naturals, means);
    reader->kernels->parabola(ensemble->count, means, 0.5, -1, 0.25, variances);
}

static void read_chances(Reader *reader, size_t site, int channel, double *means, double *variances) {
    const Ensemble *ensemble = &reader->sampler.ensemble;
    const double *chances = ensemble_response(ensemble, site, 0).arguments + channel;
    for (size_t d = 0; d < ensemble->count; d++) {
        double chance = chances[d * ensemble->width]; /* which rounding may have taken past 0 or 1 */
        chance = chance > 0 ? chance : 0;
        means[d] = chance < 1 ? chance : 1;
    }
    /* A product keeps the digits of a tiny chance, which its odds need. */
    reader->kernels->scale_shift(ensemble->count, means, -1, 1, variances);
    reader->kernels->multiply(ensemble->count, means, variances, variances);
}

static void read_moments(Reader *reader, size_t site, double *means, double *variances) {
    const Ensemble *ensemble = &reader->sampler.ensemble;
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

static bool all_of_family(const Ensemble *ensemble, const Family *kind) {
    return ensemble->families[0] == kind && ensemble_run(ensemble, 0) == ensemble->count;
}

typedef enum { FROM_LOGITS, FROM_CHANCES, FROM_MOMENTS } Source;

static Source discrete_source(const Reader *reader) {
    const Ensemble *ensemble = &reader->sampler.ensemble;
    if (all_of_family(ensemble, &bernoulli_logit_family))
        return FROM_LOGITS;
    return reader->categorical || all_of_family(ensemble, &bernoulli_family) ? FROM_CHANCES : FROM_MOMENTS;
}

static Expectation read_discrete(Reader *reader, size_t site, int channel, Source source) {
    size_t count = reader->column_limit;
    double *means = matrix_row(&reader->reading.means, site), *naturals = reader->more_work;
    if (source == FROM_LOGITS) {
        read_logits(reader, site, means, reader->work, naturals);
    } else {
        if (source == FROM_CHANCES)
            read_chances(reader, site, channel, means, reader->work);
        else
            read_moments(reader, site, means, reader->work);
        find_naturals(reader->kernels, count, means, reader->work, naturals);
    }
    centre(reader->kernels, count, naturals);
    reader->reading.natural_variances[site] = reader->kernels->dot(count, naturals, naturals);
    double mean = centre(reader->kernels, count, means), noise = fmax(mean_of(count, reader->work), 0);
    /* The variance that the family has at the mean: for n trials, the noise plus 1/n of the doubt. */
    double doubt = reader->kernels->dot(count, means, means);
    double per_trial = fmax(mean - noise, 0) / (mean * mean + doubt + TINY);
    double scale = sqrt(noise + fmin(per_trial, 1) * doubt + VARIANCE_FLOOR);
    return (Expectation){.centre = mean, .scale = scale, .noise = noise + 1e-12, .gearing = 1 / scale};
}

const Reading *reader_read(Reader *reader, int channel) {
    Reading *reading = &reader->reading;
    if (reader->conjugate || reader->channel_read == channel)
        return reading;
    reader->channel_read = channel;
    Source source = discrete_source(reader);
    for (size_t s = 0; s < reading->means.rows; s++)
        reading->expectations[s] =
            reader->discrete ? read_discrete(reader, s, channel, source)
                             : read_continuous(reader, s, reader_kind(reader, channel), matrix_row(&reading->means, s));
    return reading;
}

double channel_residual(ChannelKind kind, int channel, const Expectation *expectation, double y) {
    double z = ((kind == CHANNEL_CLASS ? y == channel : y) - expectation->centre) / expectation->scale;
    if (kind == CHANNEL_COUNT || kind == CHANNEL_CLASS)
        return z;
    /* Student's scores, each divided by its standard deviation. */
    double weight = (1 + expectation->heaviness) / (1 + expectation->heaviness * z * z);
    if (kind == CHANNEL_LOCATION)
        return weight * z / (expectation->scale * expectation->gearing);
    return (fmin(weight * z * z, GREATEST_SQUARE) - 1) / expectation->gearing;
}

double channel_residual_variance(ChannelKind kind, const Expectation *expectation) {
    bool floored = kind == CHANNEL_COUNT || kind == CHANNEL_CLASS;
    return floored ? 1 - VARIANCE_FLOOR / (expectation->scale * expectation->scale) : 1;
}
