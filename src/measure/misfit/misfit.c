#include "measure/misfit/misfit.h"

#include <math.h>
#include <string.h>

#include "measure/misfit/bend.h"
#include "measure/misfit/lapses.h"

enum { SECANT_STEPS = 8, MAX_STEPS = 80, GAUSS_ORDER = 12 };

/* Of the size. */
static const double TOLERANCE = 1e-6;
/* One step of the search changes the amount by at most this factor. */
static const double GREATEST_FACTOR = 30;
/* The divergence of a binary response is bounded, so the search gives up this far above its first guess. */
static const double GREATEST_GROWTH = 1e9;

struct Misfit {
    const Condition *condition;
    Rule target;
    Failure *failure;
    Bend bend;
    Lapses lapses;

    Response *responses; /* the truth's, at the points of the rule */
    double *response_arguments, *shapes;
    RuleCache cache;

    double amount; /* the bend's amplitude, or the share of guesses */
    double reached, effect;
    double arguments[MAX_ARGUMENTS];
};

static bool has_lapses(const Misfit *misfit) {
    return misfit->condition->misfit == MISFIT_LAPSES;
}

Misfit *misfit_new(const Condition *condition, Rule target, const Kernels *kernels, Arena *arena) {
    size_t sites = target.points.count, room = sites * (size_t)condition->truth->argument_count;
    Misfit *misfit = ARENA_NEW(arena, Misfit, 1);
    misfit->condition = condition;
    misfit->target = target;
    misfit->responses = ARENA_NEW(arena, Response, sites);
    misfit->response_arguments = ARENA_NEW(arena, double, room);
    if (has_lapses(misfit)) {
        lapses_init(&misfit->lapses, condition->truth->family, arena);
    } else {
        bend_init(&misfit->bend, condition, misfit_length(condition->misfit), target, kernels, arena);
        misfit->shapes = ARENA_NEW(arena, double, room);
    }
    return misfit;
}

static const double *shape_at(const Misfit *misfit, size_t site) {
    return misfit->shapes + site * (size_t)misfit->bend.width;
}

static double bend_divergence(Misfit *misfit, size_t site, double amplitude) {
    Response truth = misfit->responses[site];
    if (misfit->bend.width == 1 && *shape_at(misfit, site) == 0)
        return 0;
    Response bent = bend_apply(&misfit->bend, truth, shape_at(misfit, site), amplitude, misfit->arguments);
    if (bent.family->objection(bent, true))
        return INFINITY;
    double values[MAX_OUTCOMES], weights[MAX_OUTCOMES];
    Outcomes outcomes = response_outcomes(bent, GAUSS_ORDER, &misfit->cache, values, weights);
    return response_log_likelihood(bent, &outcomes) - response_log_likelihood(truth, &outcomes);
}

static double divergence(Misfit *misfit, double amount) {
    if (has_lapses(misfit))
        lapses_set_share(&misfit->lapses, amount, misfit->responses[0]);
    double sum = 0;
    for (size_t s = 0; amount > 0 && s < misfit->target.points.count; s++)
        sum +=
            misfit->target.weights[s] * (has_lapses(misfit) ? lapses_divergence(&misfit->lapses, misfit->responses[s])
                                                            : bend_divergence(misfit, s, amount));
    return sum;
}

/* The divergence rises as a power of the amount that changes slowly, so secant steps in the logs of both take a few
 * passes over the target, and one if the first guess is exact. Bisection guards them. */
static void meet_size(Misfit *misfit, double amount, double power, double ceiling) {
    double size = misfit->condition->misfit_size, low = 0, high = INFINITY, last_amount = NAN, last_reached = NAN;
    for (int step = 0; step < MAX_STEPS; step++) {
        double reached = divergence(misfit, amount);
        if (fabs(reached - size) <= TOLERANCE * size || (reached < size && amount == ceiling)) {
            misfit->amount = amount;
            misfit->reached = fmax(reached, 0);
            return;
        }
        if (reached < size)
            low = amount;
        else
            high = amount;
        double slope = log(reached / last_reached) / log(amount / last_amount);
        power = slope > 0 && isfinite(slope) ? slope : power;
        last_amount = amount;
        last_reached = reached;
        double factor = reached <= 0 ? GREATEST_FACTOR : pow(size / reached, 1 / power);
        amount = fmin(amount * fmin(fmax(factor, 1 / GREATEST_FACTOR), GREATEST_FACTOR), ceiling);
        bool stalled = step >= SECANT_STEPS && step % 2 == 0;
        if (low > 0 && isfinite(high) && (stalled || amount <= low || amount >= high))
            amount = sqrt(low) * sqrt(high);
    }
    misfit->amount = low;
    misfit->reached = fmax(divergence(misfit, low), 0);
}

static double mean_of(Response response) {
    double mean = 0, variance = 0;
    response.family->moments(response, &mean, &variance);
    return mean;
}

static double bend_effect(Misfit *misfit) {
    double squares = 0;
    for (size_t s = 0; s < misfit->target.points.count; s++) {
        Response truth = misfit->responses[s];
        double change = misfit->amount * *shape_at(misfit, s);
        if (!misfit->bend.of_scale)
            change = mean_of(bend_apply(&misfit->bend, truth, shape_at(misfit, s), misfit->amount, misfit->arguments)) -
                     mean_of(truth);
        squares += misfit->target.weights[s] * change * change;
    }
    return sqrt(squares);
}

static void draw_bend(Misfit *misfit, const Evaluator *truth, const double *parameters, StreamKey key) {
    double curvature =
        bend_draw(&misfit->bend, key, truth, parameters, misfit->target, misfit->responses, misfit->shapes);
    if (curvature == 0)
        return;
    double guess = sqrt(misfit->condition->misfit_size) / sqrt(curvature);
    /* Past a unit or so of log odds the divergence outruns its quadratic, and the guess may be absurdly large. */
    if (truth->process->family->discrete)
        guess = fmin(guess, 1);
    meet_size(misfit, guess, 2, guess * GREATEST_GROWTH);
    misfit->effect = bend_effect(misfit);
}

static void draw_lapses(Misfit *misfit) {
    lapses_draw(&misfit->lapses, misfit->target, misfit->responses);
    meet_size(misfit, fmin(misfit->condition->misfit_size / 10, 1), 1, 1);
    if (misfit->reached == 0)
        misfit->amount = 0;
    misfit->effect = misfit->amount;
}

static bool read_truth(Misfit *misfit, Evaluator *truth, const double *parameters) {
    size_t count = (size_t)truth->process->argument_count;
    for (size_t s = 0; s < misfit->target.points.count; s++) {
        Response *response = &misfit->responses[s];
        if (!evaluator_checked_response(truth, points_row(&misfit->target.points, s), parameters, response,
                                        misfit->failure))
            return false;
        response->arguments =
            memcpy(misfit->response_arguments + s * count, response->arguments, count * sizeof(double));
    }
    return true;
}

void misfit_draw(Misfit *misfit, Evaluator *truth, const double *parameters, StreamKey key, Failure *failure) {
    misfit->failure = failure;
    misfit->amount = misfit->reached = misfit->effect = 0;
    if (misfit->condition->misfit_size == 0)
        return;
    if (!read_truth(misfit, truth, parameters))
        misfit->reached = misfit->effect = NAN;
    else if (has_lapses(misfit))
        draw_lapses(misfit);
    else
        draw_bend(misfit, truth, parameters, key);
}

bool misfit_apply(Misfit *misfit, const double *x, Response *response) {
    if (misfit->amount == 0)
        return true;
    if (has_lapses(misfit)) {
        *response = lapses_apply(&misfit->lapses, *response);
        return true;
    }
    double shape[MAX_ARGUMENTS];
    bend_shape(&misfit->bend, x, *response, shape);
    *response = bend_apply(&misfit->bend, *response, shape, misfit->amount, misfit->arguments);
    const char *objection = response->family->objection(*response, true);
    const Process *truth = misfit->condition->truth;
    return !objection || failure_raise(misfit->failure, STATUS_INVALID_TRUTH, truth->response_place,
                                       "truth '%s': with a misfit_size of %g, `y: %.200s` is invalid at some input: %s",
                                       truth->name, misfit->condition->misfit_size, truth->response_text, objection);
}

double misfit_reached(const Misfit *misfit) {
    return misfit->reached;
}

double misfit_effect(const Misfit *misfit) {
    return misfit->effect;
}
