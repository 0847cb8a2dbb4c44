#include "check/bets.h"

#include <math.h>
#include <string.h>

/* What a bet goes by. All but the last two are the regressors of a BetRegression. */
typedef enum { ON_SMOOTH, ON_ROUGH, ON_EARLIER, ON_SPREAD, ON_TIME, ON_LAST_TRIAL, ON_GUESS, ON_GUESSING_MODEL } Ground;
enum { REGRESSOR_COUNT = ON_GUESS };

/* The bets of one kind share its stake equally. A size is a prior variance, that of a step in time, or a share of
 * lapses. */
typedef struct {
    CheckKind kind;
    Ground ground;
    double size;
} Strategy;

/* Those on the guessing model stand first, in the order of its shares. */
static const Strategy strategies[STRATEGY_COUNT] = {
    {CHECK_LAPSES, ON_GUESSING_MODEL, 0},
    {CHECK_LAPSES, ON_GUESSING_MODEL, 0},
    {CHECK_LAPSES, ON_GUESSING_MODEL, 0},
    {CHECK_LAPSES, ON_GUESS, 0.005},
    {CHECK_LAPSES, ON_GUESS, 0.03},
    {CHECK_LAPSES, ON_GUESS, 0.15},
    {CHECK_SHAPE, ON_SMOOTH, 0.3},
    {CHECK_SHAPE, ON_SMOOTH, 1.2},
    {CHECK_SHAPE, ON_SMOOTH, 5},
    {CHECK_SHAPE, ON_ROUGH, 0.25},
    {CHECK_SHAPE, ON_EARLIER, 0.05},
    {CHECK_SHAPE, ON_EARLIER, 0.5},
    {CHECK_SPREAD, ON_SPREAD, 0.04},
    {CHECK_SPREAD, ON_SPREAD, 0.3},
    {CHECK_DRIFT, ON_TIME, 0.0005},
    {CHECK_DRIFT, ON_TIME, 0.01},
    {CHECK_CARRY_OVER, ON_LAST_TRIAL, 0.02},
    {CHECK_CARRY_OVER, ON_LAST_TRIAL, 0.2},
};

_Static_assert(MAX_INPUTS + 2 <= MAX_REGRESSORS, "the last trial must fit in a regression");

/* A response of two answers has no spread of its own, and classes have no order to spread over. */
static bool has_spread(const Model *model, int response) {
    for (int m = 0; m < model_process_count(model); m++) {
        const Family *family = process_response(model_process(model, m), response)->family;
        if (family->binary || family->unordered)
            return false;
    }
    return true;
}

static size_t regressor_count(const Bets *bets, Ground ground) {
    const ShapeBasis *basis = bets->sketch.features;
    const size_t counts[] = {[ON_SMOOTH] = basis->priors[SHAPE_SMOOTH].rows,
                             [ON_ROUGH] = basis->priors[SHAPE_ROUGH].rows,
                             [ON_EARLIER] = (size_t)bets->response,
                             [ON_SPREAD] = bets->has_spread ? basis->priors[SHAPE_SMOOTH].rows : 0,
                             [ON_TIME] = 1,
                             [ON_LAST_TRIAL] = 2 + basis->input_count,
                             [ON_GUESS] = 0,
                             [ON_GUESSING_MODEL] = 0};
    return counts[ground];
}

/* Beside the guessing model one plain bet on guesses stays, for when its few draws no longer follow the posterior. */
static bool applies(const Bets *bets, size_t index) {
    const Strategy *strategy = &strategies[index];
    bool has_model = bets->guessing.items.members != NULL;
    if (strategy->ground == ON_GUESS)
        return !has_model || strategy[1].ground != ON_GUESS;
    return strategy->ground == ON_GUESSING_MODEL ? has_model : bets->regressions[index].count > 0;
}

void bets_init(Bets *bets, const Forecaster *forecaster, int response, const ShapeBasis *basis,
               const Ensemble *ensemble, Arena *arena) {
    bets->response = response;
    bets->has_spread = has_spread(forecaster->condition->model, response);
    bets->sketch = sketch_make(basis, ensemble, arena);
    bets->guessing = guessing_make(forecaster, response, arena);
    bets->information = matrix_make(arena, basis->count, basis->count);
    for (size_t b = 0; b < STRATEGY_COUNT; b++) {
        const Strategy *strategy = &strategies[b];
        bets->regressions[b] =
            (BetRegression){regressor_count(bets, strategy->ground), strategy->ground == ON_SPREAD, strategy->size,
                            .wandering = strategy->ground == ON_TIME ? strategy->size : 0};
        bet_regression_init(&bets->regressions[b], arena);
    }
}

void bets_free(Bets *bets) {
    guessing_free(&bets->guessing);
    deallocate(bets->trials);
}

void bets_reset(Bets *bets, Posterior *prior) {
    size_t count = bets->sketch.features->count;
    guessing_reset(&bets->guessing, prior);
    bets->count = bets->location.rank = bets->spread.rank = 0;
    bets->location.count = bets->spread.count = count;
    bets->total_resolution = bets->response_mean = bets->response_squares = 0;
    matrix_zero(&bets->information, count, count);
    memset(bets->last_trial, 0, sizeof bets->last_trial);
    for (size_t b = 0; b < STRATEGY_COUNT; b++) {
        bet_regression_reset(&bets->regressions[b]);
        bets->log_winnings[b] = applies(bets, b) ? 0 : NAN;
    }
}

void bets_follow_sketch(Bets *bets) {
    tangent_find(&bets->location, &bets->sketch, false, &bets->information);
    if (bets->has_spread)
        tangent_find(&bets->spread, &bets->sketch, true, &bets->information);
}

static void bet_on_lapses(Bets *bets, const BetData *data, CheckedTrial *trial) {
    double log_guess = guessing_log_chance(&bets->guessing, data->row, data->value), log_chances[GUESS_SHARES];
    /* A point stands for one answer of a very wide distribution, whose chance is not at hand. */
    bool is_guess = !isnan(log_guess) && trial->residual.low != trial->residual.high;
    if (!is_guess)
        log_guess = residual_moments(trial->residual, 0, LAPSE_WIDENING).log_chance;
    trial->guess_odds = exp(log_guess - trial->moments.log_chance);
    if (is_guess && bets->guessing.items.members &&
        guessing_observe(&bets->guessing, data->row, data->value, log_guess, log_chances))
        for (int s = 0; s < GUESS_SHARES; s++)
            bets->log_winnings[s] += log_chances[s] - trial->moments.log_chance;
    for (size_t b = 0; b < STRATEGY_COUNT; b++)
        if (strategies[b].ground == ON_GUESS)
            bets->log_winnings[b] += log1p(strategies[b].size * (trial->guess_odds - 1));
}

static void project(const Matrix *prior, const double *left, double *regressors) {
    for (size_t j = 0; j < prior->rows; j++)
        regressors[j] = short_dot(prior->columns, matrix_row(prior, j), left);
}

static void bet_on_regressions(Bets *bets, const BetData *data, const CheckedTrial *trial) {
    const Matrix *priors = bets->sketch.features->priors;
    double left[MAX_FEATURES], smooth[MAX_FEATURES], rough[MAX_FEATURES], spread[MAX_FEATURES];
    double resolution = 1 - trial->moments.variance,
           expected = (bets->total_resolution + 1) / (double)(bets->count + 1);
    tangent_remove(&bets->location, trial->features, expected, resolution, left);
    project(&priors[SHAPE_SMOOTH], left, smooth);
    project(&priors[SHAPE_ROUGH], left, rough);
    if (bets->has_spread) {
        tangent_remove(&bets->spread, trial->features, expected, resolution, left);
        project(&priors[SHAPE_SMOOTH], left, spread);
    }
    const double *const regressors[REGRESSOR_COUNT] = {
        [ON_SMOOTH] = smooth, [ON_ROUGH] = rough,       [ON_EARLIER] = data->earlier,
        [ON_SPREAD] = spread, [ON_TIME] = &(double){1}, [ON_LAST_TRIAL] = bets->last_trial};
    for (size_t b = 0; b < STRATEGY_COUNT; b++)
        if (bets->regressions[b].count > 0)
            bets->log_winnings[b] +=
                bet_regression_observe(&bets->regressions[b], regressors[strategies[b].ground], trial->residual) -
                trial->moments.log_chance;
}

static void remember(Bets *bets, const CheckedTrial *trial, const double *standard, double y) {
    double resolution = 1 - trial->moments.variance, count = (double)++bets->count, offset = y - bets->response_mean;
    for (size_t j = 0; j < bets->information.rows; j++)
        short_add(bets->information.columns, trial->features, resolution * trial->features[j],
                  matrix_row(&bets->information, j));
    bets->total_resolution += resolution;
    bets->response_mean += offset / count;
    bets->response_squares += offset * (y - bets->response_mean);
    double response = (y - bets->response_mean) / sqrt(bets->response_squares / count);
    bets->last_trial[0] = trial->moments.mean;
    bets->last_trial[1] = isfinite(response) ? response : 0;
    memcpy(bets->last_trial + 2, standard, bets->sketch.features->input_count * sizeof *standard);
}

double bets_settle(Bets *bets, const BetData *data) {
    bets->trials = reserve(bets->trials, &bets->capacity, bets->count + 1, sizeof *bets->trials);
    CheckedTrial *trial = &bets->trials[bets->count];
    memcpy(trial->features, data->features, bets->sketch.features->count * sizeof(double));
    trial->residual = data->residual;
    trial->moments = residual_moments(trial->residual, 0, 1);
    bet_on_lapses(bets, data, trial);
    bet_on_regressions(bets, data, trial);
    remember(bets, trial, data->standard, data->value);
    return trial->moments.mean;
}

void bets_kinds(const Bets *bets, double *kinds) {
    for (size_t first = 0, end = 0; first < STRATEGY_COUNT; first = end) {
        while (end < STRATEGY_COUNT && strategies[end].kind == strategies[first].kind)
            end++;
        kinds[strategies[first].kind] = log_mean_evidence(bets->log_winnings + first, end - first);
    }
}

double bets_best(const Bets *bets) {
    double best = -INFINITY;
    for (size_t b = 0; b < STRATEGY_COUNT; b++)
        best = bets->log_winnings[b] > best ? bets->log_winnings[b] : best;
    return best;
}
