#include "measure/misfit/guesses.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

/* The last bin ends past 1e16. */
enum { SINGLE_BINS = 1024, MAX_BINS = 31 * SINGLE_BINS };

/* The least count in a bin. */
static double bin_start(size_t bin) {
    return bin <= SINGLE_BINS ? (double)bin : ceil(SINGLE_BINS * exp((double)(bin - SINGLE_BINS) / SINGLE_BINS));
}

static size_t bin_of(double y) {
    return (size_t)(y <= SINGLE_BINS ? y : fmin(SINGLE_BINS * (1 + log(y / SINGLE_BINS)), MAX_BINS - 1));
}

static double bin_width(size_t bin) {
    return bin_start(bin + 1) - bin_start(bin);
}

static double bin_middle(size_t bin) {
    return bin_start(bin) + floor(bin_width(bin) / 2);
}

Guesses guesses_make(Arena *arena) {
    return (Guesses){.chances = ARENA_NEW(arena, double, MAX_BINS),
                     .values = ARENA_NEW(arena, double, MAX_BINS),
                     .weights = ARENA_NEW(arena, double, MAX_BINS)};
}

/* A rule for widely spread counts skips most of them, and would leave a comb. There the density fills the bins. */
static void add_response(Guesses *guesses, Response response, double weight) {
    double values[MAX_OUTCOMES], weights[MAX_OUTCOMES];
    size_t count = response.family->rule(response, 0, values, weights), first = MAX_BINS, last = 0;
    for (size_t k = 0; k < count; k++) {
        first = smaller(first, bin_of(values[k]));
        last = larger(last, bin_of(values[k]));
    }
    guesses->bin_count = larger(guesses->bin_count, last + 1);
    if (last < first + count) {
        for (size_t k = 0; k < count; k++)
            guesses->chances[bin_of(values[k])] += weight * weights[k];
        return;
    }
    for (size_t bin = first; bin <= last; bin++)
        guesses->chances[bin] += weight * bin_width(bin) * exp(response.family->log_density(response, bin_middle(bin)));
}

size_t merge_neighbours(size_t count, size_t limit, double *values, double *weights) {
    if (count <= limit)
        return count;
    size_t runs = limit / 2;
    for (size_t run = 0; run < runs; run++) {
        size_t first = run * count / runs, length = (run + 1) * count / runs - first;
        double total = 0, mean = gsl_stats_wmean(weights + first, 1, values + first, 1, length);
        double sd = gsl_stats_wsd_with_fixed_mean(weights + first, 1, values + first, 1, length, mean);
        for (size_t k = first; k < first + length; k++)
            total += weights[k];
        double low = fmax(fmin(round(mean - sd), floor(mean)), values[first]);
        double high = fmin(fmax(round(mean + sd), ceil(mean)), values[first + length - 1]);
        values[2 * run] = low;
        values[2 * run + 1] = high;
        weights[2 * run] = high > low ? total * fmin(fmax((high - mean) / (high - low), 0), 1) : total;
        weights[2 * run + 1] = total - weights[2 * run];
    }
    return 2 * runs;
}

static void fill_histogram(Guesses *guesses, Rule target, const Response *responses) {
    memset(guesses->chances, 0, guesses->bin_count * sizeof(double));
    guesses->bin_count = guesses->count = 0;
    for (size_t s = 0; s < target.points.count; s++)
        add_response(guesses, responses[s], target.weights[s]);
    double total = 0;
    for (size_t bin = 0; bin < guesses->bin_count; bin++)
        total += guesses->chances[bin];
    for (size_t bin = 0; bin < guesses->bin_count; bin++) {
        if (guesses->chances[bin] > 0) {
            guesses->values[guesses->count] = bin_middle(bin);
            guesses->weights[guesses->count++] = guesses->chances[bin] /= total;
        }
    }
    guesses->count = merge_neighbours(guesses->count, MAX_OUTCOMES, guesses->values, guesses->weights);
}

void guesses_fill(Guesses *guesses, Rule target, const Response *responses) {
    guesses->greatest = NAN;
    if (isfinite(response_range(responses[0]).greatest)) {
        guesses->kind = family_counts_trials(responses[0].family) ? GUESS_COINS : GUESS_UNIFORM;
        return;
    }
    guesses->kind = GUESS_OTHER_INPUT;
    fill_histogram(guesses, target, responses);
}

static Response coins(const Guesses *guesses, double *arguments) {
    arguments[0] = guesses->greatest;
    arguments[1] = 0.5;
    return (Response){&binomial_family, 2, arguments};
}

void guesses_follow(Guesses *guesses, Response response) {
    double greatest = response_range(response).greatest, arguments[2];
    if (guesses->kind == GUESS_OTHER_INPUT || greatest == guesses->greatest)
        return;
    guesses->greatest = greatest;
    if (guesses->kind == GUESS_COINS) {
        guesses->count = binomial_family.rule(coins(guesses, arguments), 0, guesses->values, guesses->weights);
        return;
    }
    guesses->count = (size_t)greatest + 1;
    for (size_t k = 0; k < guesses->count; k++) {
        guesses->values[k] = (double)k;
        guesses->weights[k] = 1 / (greatest + 1);
    }
}

double guesses_log_chance(const Guesses *guesses, double y) {
    double arguments[2];
    if (guesses->kind == GUESS_UNIFORM)
        return -log1p(guesses->greatest);
    if (guesses->kind == GUESS_COINS)
        return binomial_family.log_density(coins(guesses, arguments), y);
    size_t bin = bin_of(y);
    return bin < guesses->bin_count ? log(guesses->chances[bin] / bin_width(bin)) : -INFINITY;
}

static double chance_if_possible(const Guesses *guesses, Response response, size_t bin) {
    bool possible = guesses->chances[bin] > 0 && is_possible(response, bin_start(bin + 1) - 1);
    return possible ? guesses->chances[bin] : 0;
}

static double draw_from_histogram(const Guesses *guesses, Response response, double uniform) {
    double total = 0;
    for (size_t bin = 0; bin < guesses->bin_count; bin++)
        total += chance_if_possible(guesses, response, bin);
    double left = uniform * total;
    for (size_t bin = 0; bin < guesses->bin_count; bin++) {
        double chance = chance_if_possible(guesses, response, bin);
        if (left < chance)
            return bin_start(bin) + floor(left / chance * bin_width(bin));
        left -= chance;
    }
    return response.family->transform(response, uniform);
}

static double draw_from_rule(const Guesses *guesses, Response response, double uniform) {
    double total = 0;
    for (size_t k = 0; k < guesses->count; k++)
        total += is_possible(response, guesses->values[k]) ? guesses->weights[k] : 0;
    double left = uniform * total;
    for (size_t k = 0; k < guesses->count; k++) {
        left -= is_possible(response, guesses->values[k]) ? guesses->weights[k] : 0;
        if (left < 0)
            return guesses->values[k];
    }
    return response.family->transform(response, uniform);
}

double guesses_transform(const Guesses *guesses, Response response, double uniform) {
    double arguments[2];
    if (guesses->kind == GUESS_OTHER_INPUT)
        return draw_from_histogram(guesses, response, uniform);
    /* The rule for many coins skips counts. */
    if (guesses->kind == GUESS_COINS && is_possible(response, 0) && is_possible(response, guesses->greatest))
        return binomial_family.transform(coins(guesses, arguments), uniform);
    return draw_from_rule(guesses, response, uniform);
}
