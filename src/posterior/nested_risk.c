/* The risks of a nested posterior, whose predictive is a mixture of Student t distributions, one for each order. */
#include <gsl/gsl_sf_gamma.h>
#include <gsl/gsl_sf_psi.h>
#include <gsl/gsl_sort.h>
#include <math.h>

#include "posterior/nested_state.h"

/* An order is left out at an outcome if, even at its peak, it could not change the risk at that site by this much. */
static const double TOLERANCE = 2e-6;

/* The orders stand in falling order of their peaks, so that those that count at an outcome are the first few. */
struct NestedSurvey {
    const Survey *survey;
    size_t *ranking;
    int *heights;  /* of the ladder that holds the first so many orders */
    double *peaks; /* log of weight × greatest density, whatever the leverage */
    double power;

    double *means, *precisions, *levels; /* at one site: the log of a term is level - power × log(1 + precision × e²) */
    double *terms;
};

NestedSurvey *nested_survey_new(int order_count, Arena *arena) {
    NestedSurvey *work = ARENA_NEW(arena, NestedSurvey, 1);
    *work = (NestedSurvey){
        .ranking = ARENA_NEW(arena, size_t, order_count),
        .heights = ARENA_NEW(arena, int, order_count),
        .peaks = ARENA_NEW(arena, double, order_count),
        .means = ARENA_NEW(arena, double, order_count),
        .precisions = ARENA_NEW(arena, double, order_count),
        .levels = ARENA_NEW(arena, double, order_count),
        .terms = ARENA_NEW(arena, double, (size_t)MAX_OUTCOMES *order_count),
    };
    return work;
}

void nested_set_survey(Posterior *base, const Survey *survey) {
    NestedShared *shared = ((NestedPosterior *)base)->shared;
    features_set_survey(shared->features, survey);
    shared->survey->survey = survey;
}

static void rank_orders(const NestedPosterior *posterior, NestedSurvey *work) {
    const Orders *orders = &posterior->orders;
    double *depths = posterior->shared->work, constant = gsl_sf_lnpoch(orders->shape, 0.5) - 0.5 * LOG_2PI;
    for (int k = 0; k < posterior->count; k++)
        depths[k] = 0.5 * orders->log_scales[k] - orders->log_weights[k] - constant;
    gsl_sort_index(work->ranking, depths, 1, posterior->count);
    int height = 0;
    for (int r = 0; r < posterior->count; r++) {
        height = (int)larger(height, work->ranking[r] + 1);
        work->heights[r] = height;
        work->peaks[r] = -depths[work->ranking[r]];
    }
    work->power = orders->shape + 0.5;
}

/* Fills the terms' means, precisions and levels at site i of the block, for ranks `from` to `to` - 1. */
static void gather(NestedPosterior *posterior, Ladder *ladder, size_t i, int from, int to) {
    NestedSurvey *work = posterior->shared->survey;
    ladder_climb(ladder, &posterior->regression, work->heights[to - 1]);
    for (int r = from; r < to; r++) {
        size_t k = work->ranking[r];
        work->means[r] = ladder->means[k * LADDER_STRIDE + i];
        work->levels[r] = 1 + ladder->leverages[k * LADDER_STRIDE + i];
        work->precisions[r] = 0.5 / (posterior->orders.scales[k] * work->levels[r]);
    }
    posterior->regression.kernels->log(to - from, work->levels + from, work->levels + from);
    for (int r = from; r < to; r++)
        work->levels[r] = work->peaks[r] - 0.5 * work->levels[r];
}

/* The first order's term is a floor under the predictive, against which the others are judged. Returns the greatest
 * of the counts of orders. */
static int count_orders(const NestedPosterior *posterior, const Outcomes *outcomes, int *counts) {
    const NestedSurvey *work = posterior->shared->survey;
    const Kernels *kernels = posterior->regression.kernels;
    double spreads[MAX_OUTCOMES], shares[MAX_OUTCOMES];
    for (size_t o = 0; o < outcomes->count; o++) {
        double error = outcomes->values[o] - work->means[0];
        spreads[o] = 1 + work->precisions[0] * error * error;
        shares[o] = outcomes->weights[o] / TOLERANCE;
    }
    kernels->log(outcomes->count, spreads, spreads);
    kernels->log(outcomes->count, shares, shares);
    int count = 1, greatest = 1;
    for (size_t o = 0; o < outcomes->count; o++) {
        double least_peak = work->levels[0] - work->power * spreads[o] - shares[o];
        while (count < posterior->count && work->peaks[count] > least_peak)
            count++;
        while (count > 1 && work->peaks[count - 1] <= least_peak)
            count--;
        counts[o] = count;
        greatest = count > greatest ? count : greatest;
    }
    return greatest;
}

static void fill_spreads(const NestedSurvey *work, int count, double y, double *restrict terms) {
    for (int r = 0; r < count; r++)
        terms[r] = 1 + work->precisions[r] * (y - work->means[r]) * (y - work->means[r]);
}

/* From the logs of the spreads to those of the terms, less their greatest, which is returned. */
static double level_terms(const NestedSurvey *work, int count, double *restrict terms) {
    const double least = -100; /* exp is slow where it underflows */
    double greatest = -INFINITY, power = work->power;
    for (int r = 0; r < count; r++) {
        terms[r] = work->levels[r] - power * terms[r];
        greatest = terms[r] > greatest ? terms[r] : greatest;
    }
    for (int r = 0; r < count; r++)
        terms[r] = terms[r] - greatest > least ? terms[r] - greatest : least;
    return greatest;
}

static void site_log_predictive(NestedPosterior *posterior, Ladder *ladder, size_t i, double *out) {
    const NestedSurvey *work = posterior->shared->survey;
    const Kernels *kernels = posterior->regression.kernels;
    const Outcomes *outcomes = &work->survey->outcomes[ladder->block.first + i];
    int counts[MAX_OUTCOMES];
    gather(posterior, ladder, i, 0, 1);
    gather(posterior, ladder, i, 1, count_orders(posterior, outcomes, counts));

    size_t total = 0;
    for (size_t o = 0; o < outcomes->count; total += counts[o++])
        fill_spreads(work, counts[o], outcomes->values[o], work->terms + total);
    kernels->log(total, work->terms, work->terms);
    double greatest[MAX_OUTCOMES];
    for (size_t o = 0, first = 0; o < outcomes->count; first += counts[o++])
        greatest[o] = level_terms(work, counts[o], work->terms + first);
    kernels->exp(total, work->terms, work->terms);
    for (size_t o = 0, first = 0; o < outcomes->count; first += counts[o++]) {
        double sum = 0;
        for (int r = 0; r < counts[o]; r++)
            sum += work->terms[first + r];
        out[o] = sum;
    }
    kernels->log(outcomes->count, out, out);
    kernels->add(outcomes->count, out, greatest, out);
}

void nested_survey_log_predictive(Posterior *base, double *log_predictive) {
    NestedPosterior *posterior = (NestedPosterior *)base;
    NestedSurvey *work = posterior->shared->survey;
    rank_orders(posterior, work);
    FeatureTable *table = features_of_survey(posterior->shared->features);
    for (Ladder *ladder = nested_ladder(posterior); ladder_next(ladder, table);)
        for (size_t i = 0; i < ladder->block.count; i++)
            site_log_predictive(posterior, ladder, i,
                                log_predictive + work->survey->first_outcome[ladder->block.first + i]);
}

/* The block's part of E[e² × shape / scale + leverage], over sites, outcomes and orders. */
static double block_error(const NestedPosterior *posterior, const Ladder *ladder) {
    const Survey *survey = posterior->shared->survey->survey;
    const Kernels *kernels = posterior->regression.kernels;
    const Orders *orders = &posterior->orders;
    size_t count = ladder->block.count;
    const double *site_weights = survey->site_weights + ladder->block.first;
    double true_means[FEATURE_BLOCK], errors[FEATURE_BLOCK], true_variance = 0, sum = 0;
    for (size_t i = 0; i < count; i++) {
        const Outcomes *truth = &survey->outcomes[ladder->block.first + i];
        true_means[i] = truth->mean;
        true_variance += site_weights[i] * truth->variance;
    }
    if (!isfinite(true_variance))
        return INFINITY;
    for (int k = 0; k < ladder->height; k++) {
        kernels->subtract(count, ladder->means + k * LADDER_STRIDE, true_means, errors);
        kernels->multiply(count, errors, errors, errors);
        double error = true_variance + kernels->dot(count, errors, site_weights);
        double leverage = kernels->dot(count, ladder->leverages + k * LADDER_STRIDE, site_weights);
        sum += orders->weights[k] * (error * orders->shape / orders->scales[k] + leverage);
    }
    return sum;
}

double nested_randomized_risk(Posterior *base) {
    NestedPosterior *posterior = (NestedPosterior *)base;
    const Orders *orders = &posterior->orders;
    int height = nested_height(posterior, 1e-12);
    double sum = base->scene->kernels->dot(posterior->count, orders->weights, orders->log_scales);
    FeatureTable *table = features_of_survey(posterior->shared->features);
    for (Ladder *ladder = nested_ladder(posterior); ladder_next(ladder, table);) {
        ladder_climb(ladder, &posterior->regression, height);
        sum += block_error(posterior, ladder);
    }
    return 0.5 * (LOG_2PI - gsl_sf_psi(orders->shape) + sum);
}
