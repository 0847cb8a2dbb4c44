#include "measure/pilot.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

#include "family/parts.h"
#include "measure/truth.h"
#include "posterior/nested/nested.h"

enum { ORDER = 4 };

typedef struct {
    double x[MAX_INPUTS], truth[MAX_PARAMETERS];
    double *model; /* parameters, or the coefficients of a nested basis */
    Evaluator evaluator;
} PilotPair;

struct Pilot {
    const Condition *condition;
    Evaluator truth;
    RuleCache caches[MAX_FLAT_PARTS];
    double *basis, *basis_scratch;
    PilotPair pairs[PILOT_PAIRS];
};

static void draw_model(const Condition *condition, StreamKey key, Stream *stream, PilotPair *pair, Arena *arena) {
    const Model *model = condition->model;
    pair->model = ARENA_NEW(arena, double, larger(MAX_PARAMETERS, (size_t)model->member_count));
    int formulas = model_process_count(model);
    if (formulas == 0) {
        for (int k = 0; k < model->member_count; k++)
            pair->model[k] = gsl_cdf_ugaussian_Pinv(stream_uniform(stream)) / sqrt(model->member_count);
        return;
    }
    const Process *process = model_process(model, (int)key.experiment % formulas);
    pair->evaluator = evaluator_make(process, condition->target, false, arena);
    draw_parameters(process, key, "pilot model", pair->model);
}

Pilot *pilot_new(const Condition *condition, const Target *target, Arena *arena) {
    Pilot *pilot = ARENA_NEW(arena, Pilot, 1);
    pilot->condition = condition;
    pilot->truth = evaluator_make(condition->truth, condition->target, true, arena);
    if (condition->model->kind == MODEL_NESTED) {
        pilot->basis = ARENA_NEW(arena, double, (size_t)condition->model->member_count);
        pilot->basis_scratch = ARENA_NEW(arena, double, (size_t)condition->model->nested->graph.count);
    }
    for (uint64_t p = 0; p < PILOT_PAIRS; p++) {
        StreamKey key = {0, p};
        Stream stream;
        stream_open(&stream, key, "pilot", NULL);
        target_draw(target, &stream, pilot->pairs[p].x);
        draw_parameters(condition->truth, key, "pilot truth", pilot->pairs[p].truth);
        draw_model(condition, key, &stream, &pilot->pairs[p], arena);
    }
    return pilot;
}

/* A nested model learns its noise, so the misfit of the truth and a random curve are each taken at a size of about 1.
 */
static double nested_loss(Pilot *pilot, const PilotPair *pair, const Outcomes *outcomes) {
    const Model *model = pilot->condition->model;
    Failure ignored;
    ignored.status = STATUS_PENDING;
    if (!nested_basis(model->nested, pilot->condition->target, pair->x, pilot->basis_scratch, pilot->basis, &ignored))
        return NAN;
    double curve = 0, variance = outcomes->variance > 0 && isfinite(outcomes->variance) ? outcomes->variance : 1;
    for (int k = 0; k < model->member_count; k++)
        curve += pair->model[k] * pilot->basis[k];
    return pow(outcomes->mean / sqrt(variance) - curve, 2) / 2 + log(variance) / 2;
}

static double loss_against(Pilot *pilot, PilotPair *pair, const Outcomes *outcomes) {
    if (pilot->basis)
        return nested_loss(pilot, pair, outcomes);
    Response model = evaluator_response(&pair->evaluator, pair->x, pair->model);
    return -response_log_likelihood(model.family->censored ? part_of(model, 0) : model, outcomes);
}

static bool are_counts(Response truth, const PilotPair *pair) {
    return truth.family->discrete && truth.family->mixing && pair->evaluator.process->family->mixing;
}

/* The loss of a count is nearly linear in it, so one at the truth's mean stands for the many that it may show. */
static double loss_at_mean(Response truth, PilotPair *pair) {
    double mean = 0, variance = 0;
    truth.family->moments(truth, &mean, &variance);
    Response model = evaluator_response(&pair->evaluator, pair->x, pair->model);
    double loss = model.family->objection(model, false) ? NAN : -count_log_density_between(model, mean);
    return isfinite(loss) ? loss : mean;
}

/* Only the shape of the loss matters, so a mixed or censored truth is taken part by part, each by its own quick rule,
 * and by the share of it that is seen. */
static double loss_of(Pilot *pilot, PilotPair *pair) {
    Response truth = evaluator_response(&pilot->truth, pair->x, pair->truth);
    if (truth.family->objection(truth, true))
        return 0;
    Parts parts = {0};
    parts_add(&parts, truth, 1);
    double values[MAX_OUTCOMES], weights[MAX_OUTCOMES], sum = 0;
    for (int p = 0; p < parts.count; p++) {
        Part part = parts.parts[p];
        if (are_counts(part.response, pair)) {
            sum += part.weight * loss_at_mean(part.response, pair);
            continue;
        }
        Outcomes outcomes = response_outcomes(part.response, ORDER, &pilot->caches[p], values, weights);
        double loss = loss_against(pilot, pair, &outcomes);
        double seen = parts.censored ? chance_between(part.response, parts.ends) : 1;
        sum += part.weight * (seen * (isfinite(loss) ? loss : outcomes.mean) + (1 - seen));
    }
    return sum;
}

void pilot_add(Pilot *pilot, int input, double value, double weight, double *sums) {
    for (int p = 0; p < PILOT_PAIRS; p++) {
        PilotPair *pair = &pilot->pairs[p];
        double drawn = pair->x[input];
        pair->x[input] = value;
        sums[p] += weight * loss_of(pilot, pair);
        pair->x[input] = drawn;
    }
}
