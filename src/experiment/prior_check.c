#include "experiment/prior_check.h"

#include "measure/truth.h"
#include "posterior/nested/nested.h"
#include "posterior/sample/grid.h"
#include "study/candidates.h"
#include "study/drawn.h"
#include "trial/target.h"

/* Each draw meets the first and last candidate, and a few other inputs in rotation. */
enum { SPREAD = 101, DRAWS = 400, INPUTS_PER_DRAW = 6 };

typedef struct {
    const Condition *condition;
    Points candidates, spread;
    Failure failure;
    Arena arena;
} Trial;

static const double *input_for(const Trial *trial, size_t draw, size_t turn) {
    size_t rotation = draw * (INPUTS_PER_DRAW - 2) / 2 + turn / 2, last = trial->candidates.count - 1;
    if (turn % 2 == 1 && turn > 1)
        return points_row(&trial->spread, rotation % SPREAD);
    if (trial->condition->design == DESIGN_RANDOM && trial->condition->repeats)
        return points_row(&trial->spread, turn < 2 ? turn * (SPREAD - 1) : (rotation + SPREAD / 2) % SPREAD);
    return points_row(&trial->candidates, turn < 2 ? turn * last : rotation * 7919 % (last + 1));
}

/* A grid has no values beyond its nodes, so its draws are nodes. */
static void draw_for_model(const Condition *condition, const Process *process, Stream *stream, double *parameters) {
    gsl_rng generator = stream_generator(stream);
    size_t nodes[MAX_PARAMETERS];
    for (int p = 0; p < process->parameter_count; p++) {
        const Distribution *prior = &process->parameters[p].prior;
        nodes[p] = (size_t)(stream_uniform(stream) * (double)grid_axis_count(prior, condition->grid_points));
        if (condition->inference == INFERENCE_GRID || process->parameters[p].draws_column >= 0)
            parameters[p] = grid_axis_value(prior, condition->grid_points, nodes[parameter_axis(process, p)]);
        else
            parameters[p] = distribution_draw(prior, &generator);
    }
}

/* The truths tried are those of the first experiments, so a study is refused only for one that would have failed. */
static void try_process(Trial *trial, const Study *study, const Process *process, bool is_truth) {
    Evaluator evaluator = evaluator_make(process, trial->condition->target, is_truth, &trial->arena);
    Stream stream;
    stream_open(&stream, (StreamKey){0, 0}, "check", NULL);
    double parameters[MAX_PARAMETERS];
    Response response;
    for (size_t draw = 0; draw < (is_truth ? DRAWS / 4 : DRAWS) && !failed(&trial->failure); draw++) {
        if (is_truth)
            draw_parameters(process, (StreamKey){study->seed, draw % study->experiments}, "truth", parameters);
        else
            draw_for_model(trial->condition, process, &stream, parameters);
        for (size_t turn = 0; turn < INPUTS_PER_DRAW; turn++)
            evaluator_checked_response(&evaluator, input_for(trial, draw, turn), parameters, &response,
                                       &trial->failure);
    }
}

static void try_basis(Trial *trial, const Nested *nested) {
    double *scratch = ARENA_NEW(&trial->arena, double, (size_t)nested->graph.count);
    double *basis = ARENA_NEW(&trial->arena, double, (size_t)nested->max_order + 1);
    for (size_t draw = 0; draw < SPREAD / 2; draw++)
        for (size_t turn = 0; turn < INPUTS_PER_DRAW; turn++)
            nested_basis(nested, trial->condition->target, input_for(trial, draw, turn), scratch, basis,
                         &trial->failure);
}

bool try_prior_draws(const Study *study, const Condition *condition, Error *error) {
    Trial trial = {.condition = condition};
    Target target = target_make(condition->target, &trial.arena);
    trial.candidates = candidates_build(condition, &trial.arena);
    trial.spread = target_spread(&target, SPREAD, &trial.arena);
    if (condition->truth)
        try_process(&trial, study, condition->truth, true);
    for (int m = 0; m < model_process_count(condition->model); m++)
        try_process(&trial, study, model_process(condition->model, m), false);
    if (condition->model->kind == MODEL_NESTED)
        try_basis(&trial, condition->model->nested);
    arena_free(&trial.arena);
    if (failed(&trial.failure))
        *error = trial.failure.error;
    return !failed(&trial.failure);
}
