#include "check/guessing.h"

#include <math.h>
#include <string.h>

enum { PRIOR_DRAWS = 512 };

const double guess_shares[GUESS_SHARES] = {0.08, 0.22, 0.4};

double guess_log_chance(Response response, double y) {
    double greatest = response.family->discrete ? response_range(response).greatest : INFINITY;
    if (isinf(greatest))
        return NAN;
    if (!family_counts_trials(response.family))
        return -log(greatest + 1);
    return binomial_family.log_density((Response){&binomial_family, 2, (double[]){greatest, 0.5}}, y);
}

Guessing guessing_make(const Forecaster *forecaster, int response, Arena *arena) {
    const Model *model = forecaster->condition->model;
    const Process *own = model_response(model, response);
    Guessing guessing = {.response = response};
    if (!own || !own->family->discrete)
        return guessing;
    guessing.evaluator = evaluator_make(own, forecaster->condition->target, false, arena);
    if (!own->family->listed_outcomes || model_has_states(model))
        return guessing;
    guessing.items = items_make(forecaster->posterior->setup, PRIOR_DRAWS, arena);
    guessing.chances = ARENA_NEW(arena, double, PRIOR_DRAWS);
    for (int s = 0; s < GUESS_SHARES; s++)
        guessing.weights[s] = ARENA_NEW(arena, double, PRIOR_DRAWS);
    return guessing;
}

void guessing_free(Guessing *guessing) {
    if (guessing->items.members)
        items_free(&guessing->items);
}

void guessing_reset(Guessing *guessing, Posterior *posterior) {
    if (!guessing->items.members || failed(posterior->setup->failure))
        return;
    items_take(&guessing->items, posterior);
    for (int s = 0; s < GUESS_SHARES; s++)
        memcpy(guessing->weights[s], guessing->items.weights, guessing->items.count * sizeof(double));
}

/* The answers depend on the inputs alone. */
double guessing_log_chance(Guessing *guessing, const double *row, double value) {
    if (!guessing->evaluator.process)
        return NAN;
    return guess_log_chance(evaluator_response_of_inputs(&guessing->evaluator, row), value);
}

bool guessing_observe(Guessing *guessing, const double *row, double value, double log_guess, double *log_chances) {
    Items *items = &guessing->items;
    Failure *failure = items->setup->failure;
    Status status = failure->status;
    bool valid = items_evaluate(items, guessing->response, row);
    failure->status = status;
    if (!valid)
        return false;
    const Kernels *kernels = items->setup->kernels;
    double *chances = guessing->chances, guess = exp(log_guess);
    items_log_densities(items, guessing->response, value, chances);
    kernels->exp(items->count, chances, chances);
    for (int s = 0; s < GUESS_SHARES; s++) {
        double *weights = guessing->weights[s];
        double whole = (1 - guess_shares[s]) * kernels->dot(items->count, weights, chances) + guess_shares[s] * guess;
        double kept = (1 - guess_shares[s]) / whole, guessed = guess_shares[s] * guess / whole;
        for (size_t i = 0; whole > 0 && i < items->count; i++)
            weights[i] *= kept * chances[i] + guessed;
        log_chances[s] = log(whole);
    }
    return true;
}
