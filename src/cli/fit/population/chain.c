#include "cli/fit/population/chain.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <string.h>

#include "stats/matrix.h"

/* With 2 degrees of freedom the correlations are uniform. */
static const double DEGREES = 2, WANTED_ACCEPTANCE = 0.35;

struct GibbsChain {
    TrialLikelihood *likelihood;
    const Scale *scales;
    Person *people;
    size_t count, dimension, sweeps;
    Stream stream;
    gsl_rng generator;

    double mean[MAX_PARAMETERS];
    gsl_matrix precision;             /* the inverse of the covariance */
    double auxiliary[MAX_PARAMETERS]; /* Huang and Wand's a */
    double *log_likelihoods;

    double *own_steps, joint_steps[2 * MAX_PARAMETERS]; /* the logarithms of step sizes */
    double *proposed, *moved;                           /* a log likelihood for each person */
    gsl_matrix factor, work;
};

static gsl_matrix square_of(double *values, size_t size) {
    return gsl_matrix_view_array(values, size, size).matrix;
}

static double evaluate(const GibbsChain *chain, const Person *person, const double *position) {
    double parameters[MAX_PARAMETERS];
    for (size_t k = 0; k < chain->dimension; k++)
        parameters[k] = scale_value(&chain->scales[k], position[k]);
    return trial_likelihood_log(chain->likelihood, &person->trials, parameters);
}

GibbsChain *chain_new(TrialLikelihood *likelihood, const Scale *scales, Person *people, size_t count, StreamKey key,
                      Arena *arena) {
    size_t size = (size_t)likelihood->evaluator.process->parameter_count;
    GibbsChain *chain = ARENA_NEW(arena, GibbsChain, 1);
    *chain = (GibbsChain){likelihood,
                          scales,
                          people,
                          count,
                          size,
                          .precision = square_of(ARENA_NEW(arena, double, size *size), size),
                          .log_likelihoods = ARENA_NEW(arena, double, count),
                          .own_steps = ARENA_NEW(arena, double, count),
                          .moved = ARENA_NEW(arena, double, count *size),
                          .proposed = ARENA_NEW(arena, double, count),
                          .factor = square_of(ARENA_NEW(arena, double, size *size), size),
                          .work = square_of(ARENA_NEW(arena, double, size *size), size)};
    stream_open(&chain->stream, key, "population", NULL);
    chain->generator = stream_generator(&chain->stream);
    for (size_t k = 0; k < size; k++) {
        chain->auxiliary[k] = 1 / (scales[k].spread * scales[k].spread);
        for (size_t i = 0; i < count; i++)
            chain->mean[k] += people[i].position[k] / (double)count;
    }
    for (size_t i = 0; i < count; i++)
        chain->log_likelihoods[i] = evaluate(chain, &people[i], people[i].position);
    return chain;
}

static double draw_normal(GibbsChain *chain) {
    return gsl_ran_gaussian_ziggurat(&chain->generator, 1);
}

/* Fills a draw around 0 whose precision has the Cholesky factor in `factor`. */
static void draw_offset(GibbsChain *chain, double *offset) {
    for (size_t k = 0; k < chain->dimension; k++)
        offset[k] = draw_normal(chain);
    gsl_vector_view view = gsl_vector_view_array(offset, chain->dimension);
    gsl_blas_dtrsv(CblasLower, CblasTrans, CblasNonUnit, &chain->factor, &view.vector);
}

static void draw_covariance(GibbsChain *chain) {
    size_t size = chain->dimension;
    double *scatter = chain->factor.data;
    gsl_matrix_set_zero(&chain->factor);
    for (size_t j = 0; j < size; j++) {
        scatter[j * size + j] = 2 * DEGREES / chain->auxiliary[j];
        for (const Person *person = chain->people; person < chain->people + chain->count; person++)
            for (size_t k = 0; k <= j; k++)
                scatter[j * size + k] +=
                    (person->position[j] - chain->mean[j]) * (person->position[k] - chain->mean[k]);
    }
    gsl_linalg_cholesky_decomp1(&chain->factor);
    gsl_linalg_cholesky_invert(&chain->factor);
    gsl_linalg_cholesky_decomp1(&chain->factor);
    gsl_ran_wishart(&chain->generator, DEGREES + (double)(size - 1 + chain->count), &chain->factor, &chain->precision,
                    &chain->work);
    for (size_t k = 0; k < size; k++) {
        double rate = DEGREES * chain->precision.data[k * size + k] + pow(chain->scales[k].spread, -2);
        chain->auxiliary[k] = rate / gsl_ran_gamma(&chain->generator, (DEGREES + (double)size) / 2, 1);
    }
}

static void draw_mean(GibbsChain *chain) {
    size_t size = chain->dimension;
    double total[MAX_PARAMETERS] = {0}, offset[MAX_PARAMETERS];
    for (const Person *person = chain->people; person < chain->people + chain->count; person++)
        for (size_t k = 0; k < size; k++)
            total[k] += person->position[k];
    for (size_t j = 0; j < size; j++) {
        double prior_precision = pow(chain->scales[j].spread, -2);
        chain->mean[j] = prior_precision * chain->scales[j].centre;
        for (size_t k = 0; k < size; k++) {
            double precision = chain->precision.data[j * size + k];
            chain->mean[j] += precision * total[k];
            chain->factor.data[j * size + k] = (double)chain->count * precision + (j == k ? prior_precision : 0);
        }
    }
    matrix_solve(&(Matrix){size, size, chain->factor.data}, chain->mean);
    draw_offset(chain, offset);
    for (size_t k = 0; k < size; k++)
        chain->mean[k] += offset[k];
}

static bool accepts(GibbsChain *chain, double log_ratio, double tuning, double *log_step) {
    double chance = isnan(log_ratio) ? 0 : exp(fmin(log_ratio, 0));
    *log_step += tuning * (chance - WANTED_ACCEPTANCE);
    return stream_uniform(&chain->stream) < chance;
}

/* The population's mean and precision. */
typedef struct {
    const double *mean, *precision;
} Normal;

/* But for the determinant. */
static double log_normal_density(Normal normal, const double *position, size_t size) {
    double sum = 0;
    for (size_t j = 0; j < size; j++)
        for (size_t k = 0; k < size; k++)
            sum += (position[j] - normal.mean[j]) * normal.precision[j * size + k] * (position[k] - normal.mean[k]);
    return -sum / 2;
}

/* The normal approximation to a person's posterior within a population. Fills its centre, leaves the Cholesky factor of
 * its precision in `factor`, and returns that factor's log determinant. */
static double approximate(GibbsChain *chain, Normal population, const Person *person, double *centre) {
    size_t size = chain->dimension;
    for (size_t j = 0; j < size; j++) {
        centre[j] = 0;
        for (size_t k = 0, at = j * size; k < size; k++, at++) {
            chain->factor.data[at] = population.precision[at] + person->precision[at];
            centre[j] += population.precision[at] * population.mean[k] + person->precision[at] * person->centre[k];
        }
    }
    matrix_solve(&(Matrix){size, size, chain->factor.data}, centre);
    double log_determinant = 0;
    for (size_t k = 0; k < size; k++)
        log_determinant += log(chain->factor.data[k * size + k]);
    return log_determinant;
}

/* Between a position and its standard normal scores under the last approximation. */
static void to_scores(const GibbsChain *chain, const double *centre, const double *position, double *scores) {
    for (size_t k = 0; k < chain->dimension; k++)
        scores[k] = position[k] - centre[k];
    gsl_vector_view view = gsl_vector_view_array(scores, chain->dimension);
    gsl_blas_dtrmv(CblasLower, CblasTrans, CblasNonUnit, &chain->factor, &view.vector);
}

static void from_scores(const GibbsChain *chain, const double *centre, const double *scores, double *position) {
    memcpy(position, scores, chain->dimension * sizeof *scores);
    gsl_vector_view view = gsl_vector_view_array(position, chain->dimension);
    gsl_blas_dtrsv(CblasLower, CblasTrans, CblasNonUnit, &chain->factor, &view.vector);
    for (size_t k = 0; k < chain->dimension; k++)
        position[k] += centre[k];
}

/* An autoregressive proposal about the approximation. Its step grows to 1, an independent draw, if that is good. */
static void move_person(GibbsChain *chain, size_t index, double tuning) {
    Person *person = &chain->people[index];
    Normal population = {chain->mean, chain->precision.data};
    size_t size = chain->dimension;
    double centre[MAX_PARAMETERS], scores[MAX_PARAMETERS], proposal[MAX_PARAMETERS], log_ratio = 0;
    double *log_step = &chain->own_steps[index], step = exp(*log_step = fmin(*log_step, 0));
    approximate(chain, population, person, centre);
    to_scores(chain, centre, person->position, scores);
    for (size_t k = 0; k < size; k++) {
        double score = sqrt(1 - step * step) * scores[k] + step * draw_normal(chain);
        log_ratio += (score * score - scores[k] * scores[k]) / 2;
        scores[k] = score;
    }
    from_scores(chain, centre, scores, proposal);
    double proposed = evaluate(chain, person, proposal);
    log_ratio += proposed - chain->log_likelihoods[index] + log_normal_density(population, proposal, size) -
                 log_normal_density(population, person->position, size);
    if (accepts(chain, log_ratio, tuning, log_step)) {
        memcpy(person->position, proposal, size * sizeof *proposal);
        chain->log_likelihoods[index] = proposed;
    }
}

/* Shifts or stretches parameter k of the population, and moves everybody with it so that their scores stay the same. */
static void move_together(GibbsChain *chain, size_t k, bool stretches, double tuning) {
    const Scale *scale = &chain->scales[k];
    size_t size = chain->dimension;
    double *log_step = &chain->joint_steps[2 * k + stretches], mean[MAX_PARAMETERS], *precision = chain->work.data;
    double change = draw_normal(chain) * exp(*log_step) * scale->spread / sqrt((double)chain->count);
    /* The walk is in the standard deviation and not its logarithm, which has a long tail where it may be near 0. */
    double factor = stretches ? fabs(1 + change * sqrt(chain->precision.data[k * size + k])) : 1;
    double auxiliary = chain->auxiliary[k] / (factor * factor);
    memcpy(mean, chain->mean, size * sizeof *mean);
    mean[k] += stretches ? 0 : change;
    gsl_matrix_memcpy(&chain->work, &chain->precision);
    for (size_t j = 0; j < size; j++) {
        precision[j * size + k] /= factor;
        precision[k * size + j] /= factor;
    }
    Normal from = {chain->mean, chain->precision.data}, to = {mean, precision};
    double log_ratio = (pow(chain->mean[k] - scale->centre, 2) / 2 - pow(mean[k] - scale->centre, 2) / 2 +
                        1 / chain->auxiliary[k] - 1 / auxiliary) /
                       (scale->spread * scale->spread);
    for (size_t i = 0; i < chain->count; i++) {
        const Person *person = &chain->people[i];
        double centre[MAX_PARAMETERS], scores[MAX_PARAMETERS], *moved = chain->moved + i * size;
        log_ratio += approximate(chain, from, person, centre) - log_normal_density(from, person->position, size);
        to_scores(chain, centre, person->position, scores);
        log_ratio -= approximate(chain, to, person, centre) + log(factor);
        from_scores(chain, centre, scores, moved);
        chain->proposed[i] = evaluate(chain, person, moved);
        log_ratio += log_normal_density(to, moved, size) + chain->proposed[i] - chain->log_likelihoods[i];
    }
    if (!accepts(chain, log_ratio, tuning, log_step))
        return;
    for (size_t i = 0; i < chain->count; i++)
        memcpy(chain->people[i].position, chain->moved + i * size, size * sizeof *mean);
    memcpy(chain->log_likelihoods, chain->proposed, chain->count * sizeof *chain->proposed);
    gsl_matrix_memcpy(&chain->precision, &chain->work);
    chain->mean[k] = mean[k];
    chain->auxiliary[k] = auxiliary;
}

void chain_advance(GibbsChain *chain, double tuning) {
    draw_covariance(chain);
    draw_mean(chain);
    for (size_t i = 0; i < chain->count; i++)
        move_person(chain, i, tuning);
    size_t turn = chain->sweeps++ % (2 * chain->dimension);
    move_together(chain, turn / 2, turn % 2, tuning);
}

void chain_population(const GibbsChain *chain, double *mean, double *factor) {
    size_t size = chain->dimension;
    gsl_matrix covariance = square_of(factor, size);
    memcpy(mean, chain->mean, size * sizeof *mean);
    gsl_matrix_memcpy(&covariance, &chain->precision);
    gsl_linalg_cholesky_decomp1(&covariance);
    gsl_linalg_cholesky_invert(&covariance);
    gsl_linalg_cholesky_decomp1(&covariance);
    for (size_t j = 0; j < size; j++)
        memset(factor + j * size + j + 1, 0, (size - j - 1) * sizeof *factor);
}

bool chain_is_sound(const GibbsChain *chain) {
    for (size_t i = 0; i < chain->count; i++)
        if (!isfinite(chain->log_likelihoods[i]))
            return false;
    return true;
}
