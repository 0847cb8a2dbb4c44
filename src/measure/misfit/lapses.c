#include "measure/misfit/lapses.h"

#include <math.h>
#include <string.h>

#include "family/parts.h"
#include "stats/log_sum.h"

static const double GUESS_WIDENING = 10;

enum { FINE_ORDER = 32, LEAST_GUESS_NODES = 24 };

static const Lapses *lapses_of(Response response) {
    return (const Lapses *)response.family;
}

static Response attentive_of(Response response) {
    response.family = lapses_of(response)->attentive;
    return response;
}

static Response widened(Response attentive, double *arguments) {
    attentive.family->widen(attentive, GUESS_WIDENING, arguments);
    attentive.arguments = arguments;
    return attentive;
}

/* `log_attentive` is the log density without lapses. */
static double blend(Response response, double y, double log_attentive) {
    const Lapses *lapses = lapses_of(response);
    double arguments[MAX_ARGUMENTS], log_guess = -INFINITY;
    if (!response.family->discrete)
        log_guess = lapses->attentive->log_density(widened(attentive_of(response), arguments), y);
    else if (log_attentive > -INFINITY)
        log_guess = guesses_log_chance(&lapses->guesses, y) - log(lapses->possible);
    return log_add(log1p(-lapses->share) + log_attentive, log(lapses->share) + log_guess);
}

static double log_density(Response response, double y) {
    Response attentive = attentive_of(response);
    return blend(response, y, attentive.family->log_density(attentive, y));
}

/* The lower bits of the uniform number say whether this is a guess. So any other answer is the one that the unchanged
 * truth gives, and a trial that is a guess at one size is so at every greater size. */
static double transform(Response response, double uniform) {
    const Lapses *lapses = lapses_of(response);
    Response attentive = attentive_of(response);
    double arguments[MAX_ARGUMENTS];
    if (fmod(uniform * 0x1p20, 1) >= lapses->share)
        return attentive.family->transform(attentive, uniform);
    if (!response.family->discrete)
        return attentive.family->transform(widened(attentive, arguments), uniform);
    return guesses_transform(&lapses->guesses, attentive, uniform);
}

/* Nodes of y, which may be more than a rule can hold. */
typedef struct {
    size_t count;
    double values[2 * MAX_OUTCOMES], weights[2 * MAX_OUTCOMES];
} Nodes;

static void fill_guess(Response response, int order, Nodes *nodes) {
    const Lapses *lapses = lapses_of(response);
    Response attentive = attentive_of(response);
    double arguments[MAX_ARGUMENTS];
    if (!response.family->discrete) {
        Response guess = widened(attentive, arguments);
        nodes->count = response_outcomes(guess, order, lapses->cache, nodes->values, nodes->weights).count;
        return;
    }
    nodes->count = 0;
    for (size_t k = 0; k < lapses->guesses.count; k++) {
        if (lapses->possible < 1 && !is_possible(attentive, lapses->guesses.values[k]))
            continue;
        nodes->values[nodes->count] = lapses->guesses.values[k];
        nodes->weights[nodes->count++] = lapses->guesses.weights[k] / lapses->possible;
    }
}

static void moments(Response response, double *mean, double *variance) {
    Response attentive = attentive_of(response);
    double share = lapses_of(response)->share, guess_mean = 0, guess_variance = 0, arguments[MAX_ARGUMENTS];
    if (response.family->discrete) {
        Nodes guess;
        fill_guess(response, 0, &guess);
        for (size_t k = 0; k < guess.count; k++)
            guess_mean += guess.weights[k] * guess.values[k];
        for (size_t k = 0; k < guess.count; k++)
            guess_variance += guess.weights[k] * pow(guess.values[k] - guess_mean, 2);
    } else {
        attentive.family->moments(widened(attentive, arguments), &guess_mean, &guess_variance);
    }
    attentive.family->moments(attentive, mean, variance);
    double gap = guess_mean - *mean;
    *mean += share * gap;
    *variance = (share < 1 ? (1 - share) * (*variance + share * gap * gap) : 0) + share * guess_variance;
}

/* Both are in rising order, and a value that they share becomes one node. */
static void join(const Nodes *kept, const Nodes *guess, double share, Nodes *both) {
    both->count = 0;
    for (size_t k = 0, g = 0; k < kept->count || g < guess->count;) {
        bool kept_first = g == guess->count || (k < kept->count && kept->values[k] < guess->values[g]);
        double value = kept_first ? kept->values[k] : guess->values[g];
        double weight = kept_first ? (1 - share) * kept->weights[k++] : share * guess->weights[g++];
        if (both->count > 0 && both->values[both->count - 1] == value) {
            both->weights[both->count - 1] += weight;
        } else if (weight > 0) {
            both->values[both->count] = value;
            both->weights[both->count++] = weight;
        }
    }
}

/* For a continuous response. It follows the sharp bend in the log density where the guesses take over. */
static size_t blended_rule(Response response, int order, double *values, double *weights) {
    double share = lapses_of(response)->share, arguments[MAX_ARGUMENTS];
    Parts parts = {0};
    parts_add(&parts, attentive_of(response), 1 - share);
    parts_add(&parts, widened(attentive_of(response), arguments), share);
    return parts_rule(&parts, order, values, weights);
}

/* The two rules side by side have few nodes, and serve as well for a risk as each did alone. */
static size_t rule(Response response, int order, double *values, double *weights) {
    const Lapses *lapses = lapses_of(response);
    bool discrete = response.family->discrete;
    Nodes kept, guess, both;
    kept.count = response_outcomes(attentive_of(response), order, lapses->cache, kept.values, kept.weights).count;
    fill_guess(response, order, &guess);
    join(&kept, &guess, lapses->share, &both);
    if (both.count > MAX_OUTCOMES && !discrete)
        return blended_rule(response, order, values, weights);
    if (both.count > MAX_OUTCOMES) {
        kept.count = merge_neighbours(kept.count, MAX_OUTCOMES - LEAST_GUESS_NODES, kept.values, kept.weights);
        guess.count = merge_neighbours(guess.count, MAX_OUTCOMES - kept.count, guess.values, guess.weights);
        join(&kept, &guess, lapses->share, &both);
    }
    memcpy(values, both.values, both.count * sizeof *values);
    memcpy(weights, both.weights, both.count * sizeof *weights);
    return both.count;
}

typedef struct {
    double entropy, divergence;
} Integrals;

static Integrals integrate(Response response) {
    Response attentive = attentive_of(response);
    double values[MAX_OUTCOMES], weights[MAX_OUTCOMES];
    size_t count = (response.family->discrete ? rule : blended_rule)(response, FINE_ORDER, values, weights);
    Integrals sums = {0};
    for (size_t k = 0; k < count; k++) {
        double log_attentive = attentive.family->log_density(attentive, values[k]);
        double log_ratio = blend(response, values[k], log_attentive) - log_attentive;
        if (log_attentive > -INFINITY) {
            sums.entropy -= weights[k] * log_attentive;
            /* The second term has an expectation of 0, and cancels the rule's error where the two densities are close.
             */
            sums.divergence += weights[k] * (log_ratio + expm1(-log_ratio));
        }
    }
    /* A normal model's risk comes from the exact moments, and a tiny misspecification is that less this entropy. */
    if (attentive.family->gaussian) {
        Outcomes exact = {.total = 1};
        moments(response, &exact.mean, &exact.variance);
        sums.entropy = -response_log_likelihood(attentive, &exact);
    }
    sums.entropy -= sums.divergence;
    return sums;
}

static bool is_tabulated(const Lapses *lapses, Response attentive) {
    return lapses->tabulated && response_heaviness(attentive) == lapses->heaviness;
}

static double entropy(Response response) {
    const Lapses *lapses = lapses_of(response);
    Response attentive = attentive_of(response);
    return is_tabulated(lapses, attentive) ? attentive.family->entropy(attentive) + lapses->added_entropy
                                           : integrate(response).entropy;
}

void lapses_init(Lapses *lapses, const Family *attentive, Arena *arena) {
    *lapses = (Lapses){.family = {.name = "lapses",
                                  .discrete = attentive->discrete,
                                  .log_density = log_density,
                                  .transform = transform,
                                  .moments = moments,
                                  .entropy = entropy,
                                  .rule = rule},
                       .attentive = attentive,
                       .cache = ARENA_NEW(arena, RuleCache, 1)};
    if (attentive->discrete)
        lapses->guesses = guesses_make(arena);
}

void lapses_draw(Lapses *lapses, Rule target, const Response *responses) {
    if (lapses->family.discrete)
        guesses_fill(&lapses->guesses, target, responses);
}

void lapses_set_share(Lapses *lapses, double share, Response typical) {
    lapses->share = share;
    lapses->tabulated = share > 0 && typical.family->location_scale && typical.family->scale(typical) > 0;
    if (!lapses->tabulated)
        return;
    Integrals sums = integrate(lapses_apply(lapses, typical));
    lapses->heaviness = response_heaviness(typical);
    lapses->divergence = sums.divergence;
    lapses->added_entropy = sums.entropy - typical.family->entropy(typical);
}

Response lapses_apply(Lapses *lapses, Response response) {
    if (response.family->discrete) {
        guesses_follow(&lapses->guesses, response);
        double ruled_out = 0;
        for (size_t k = 0; k < lapses->guesses.count; k++)
            ruled_out += is_possible(response, lapses->guesses.values[k]) ? 0 : lapses->guesses.weights[k];
        lapses->possible = 1 - ruled_out;
    }
    bool can_guess = response.family->discrete ? lapses->possible > 1e-9 : response.family->scale(response) > 0;
    if (can_guess && lapses->share > 0)
        response.family = &lapses->family;
    return response;
}

double lapses_divergence(Lapses *lapses, Response response) {
    Response changed = lapses_apply(lapses, response);
    if (changed.family == response.family)
        return 0;
    return is_tabulated(lapses, response) ? lapses->divergence : integrate(changed).divergence;
}
