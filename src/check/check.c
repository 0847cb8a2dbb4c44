#include "check/check.h"

#include <math.h>

#include "check/bets.h"
#include "study/blind.h"

/* The posterior is sketched anew whenever the trials have grown by this factor. */
enum { FIRST_SKETCH = 4, SKETCH_GROWTH = 5 };

struct Check {
    const Condition *condition;
    Forecaster forecaster;
    const ShapeBasis *basis;
    Stream stream;
    int response_count;
    Ensemble *ensembles; /* these two have an item for each response */
    Bets *bets;
    size_t trials, next_sketch;
    double log_evidence;
    Arena arena;
};

Check *check_new(const Condition *condition, Belief *belief) {
    Check *check = NEW(Check, 1);
    Arena *arena = &check->arena;
    check->condition = condition;
    check->forecaster = forecaster_make(condition, belief, arena);
    check->basis = shape_basis_new(condition, check->forecaster.posterior->setup->kernels, arena);
    check->response_count = model_response_count(condition->model);
    check->ensembles = ARENA_NEW(arena, Ensemble, (size_t)check->response_count);
    check->bets = ARENA_NEW(arena, Bets, (size_t)check->response_count);
    for (int k = 0; k < check->response_count; k++) {
        check->ensembles[k] =
            forecaster_ensemble(&check->forecaster, k, TANGENT_DRAWS, check->basis->seen.count, arena);
        bets_init(&check->bets[k], &check->forecaster, k, check->basis, &check->ensembles[k], arena);
    }
    return check;
}

void check_free(Check *check) {
    if (!check)
        return;
    for (int k = 0; k < check->response_count; k++)
        bets_free(&check->bets[k]);
    forecaster_free(&check->forecaster);
    arena_free(&check->arena);
    deallocate(check);
}

void check_reset(Check *check, StreamKey key) {
    forecaster_reset(&check->forecaster, key);
    stream_open(&check->stream, key, "check", NULL);
    check->trials = 0;
    check->next_sketch = FIRST_SKETCH;
    check->log_evidence = 0;
    for (int k = 0; k < check->response_count; k++)
        bets_reset(&check->bets[k], check->forecaster.posterior);
}

static void draw_sketches(Check *check) {
    stream_seek(&check->stream, check->trials);
    bool valid = forecaster_draw(&check->forecaster, &check->stream, &check->basis->seen, check->ensembles);
    for (int k = 0; k < check->response_count; k++)
        check->bets[k].sketch.valid = valid;
}

/* The responses' winnings multiply. Where there are several, half of each stake is held back, so that those that the
 * model has right cannot hide one that it has wrong. */
static double log_factor(const Check *check, double log_winnings) {
    return check->response_count > 1 ? log_mean_evidence((double[]){0, log_winnings}, 2) : log_winnings;
}

static void find_kinds(const Check *check, double *kinds) {
    for (int kind = 0; kind < CHECK_KIND_COUNT; kind++)
        kinds[kind] = NAN;
    for (int k = 0; k < check->response_count; k++) {
        double own[CHECK_KIND_COUNT];
        bets_kinds(&check->bets[k], own);
        for (int kind = 0; kind < CHECK_KIND_COUNT; kind++)
            if (!isnan(own[kind]))
                kinds[kind] = (isnan(kinds[kind]) ? 0 : kinds[kind]) + log_factor(check, own[kind]);
    }
}

static void update_evidence(Check *check) {
    double bound = 0, kinds[CHECK_KIND_COUNT];
    for (int k = 0; k < check->response_count; k++)
        bound += fmax(bets_best(&check->bets[k]), 0);
    if (bound <= check->log_evidence)
        return;
    find_kinds(check, kinds);
    check->log_evidence = fmax(check->log_evidence, log_mean_evidence(kinds, CHECK_KIND_COUNT));
}

void check_bet(Check *check, const double *x, double y) {
    const Condition *condition = check->condition;
    if (check->trials++ == check->next_sketch) {
        check->next_sketch *= SKETCH_GROWTH;
        draw_sketches(check);
        for (int k = 0; k < check->response_count; k++)
            bets_follow_sketch(&check->bets[k]);
    }
    double row[MAX_INPUTS], standard[MAX_INPUTS], features[MAX_FEATURES], scores[MAX_INPUTS];
    blind_input(condition, x, row);
    Residual residuals[MAX_INPUTS];
    if (!forecaster_residuals(&check->forecaster, row, y, residuals))
        return;
    shape_basis_standardise(check->basis, x, standard);
    shape_basis_at(check->basis, standard, features);
    for (int k = 0; k < check->response_count; k++) {
        double value = response_value(condition->model, k, row, y);
        scores[k] = isnan(value) ? 0
                                 : bets_settle(&check->bets[k],
                                               &(BetData){row, standard, features, scores, value, residuals[k]});
    }
    update_evidence(check);
}

void check_follow(Check *check) {
    forecaster_follow(&check->forecaster);
}

double check_log_evidence(const Check *check) {
    return check->log_evidence;
}

void check_result(Check *check, CheckResult *result) {
    *result = (CheckResult){.participants = 1, .log_evidence = check->log_evidence};
    find_kinds(check, result->kinds);
    draw_sketches(check);
    for (Bets *bets = check->bets; bets < check->bets + check->response_count; bets++) {
        CheckedTrials trials = {bets->trials,       bets->count,      &bets->information,
                                bets->log_winnings, bets->has_spread, check->forecaster.posterior->setup->kernels};
        misspecification_weigh(trials, &bets->sketch, result);
    }
}

bool check_draw(Check *check, const Points *points, size_t count, Arena *arena, Ensemble *ensembles) {
    for (int k = 0; k < check->response_count; k++)
        ensembles[k] = forecaster_ensemble(&check->forecaster, k, count, points->count, arena);
    stream_seek(&check->stream, check->trials);
    return forecaster_draw(&check->forecaster, &check->stream, points, ensembles);
}
