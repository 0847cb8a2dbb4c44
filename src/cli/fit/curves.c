#include "cli/fit/curves.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <math.h>

#include "check/forecaster.h"
#include "check/shapes.h"
#include "cli/json.h"
#include "study/blind.h"
#include "study/reading.h"

enum { CURVE_POINTS = 101, CURVE_DRAWS = 400, TRIAL_DRAWS = 64 };

static const char *response_name(const Model *model, int response) {
    const Process *own = model_response(model, response);
    return own && response_is_named(own) ? own->response_name : "y";
}

static void fill_means(const Ensemble *ensemble, size_t point, double *means) {
    for (size_t d = 0; d < ensemble->count; d++) {
        Response response = ensemble_response(ensemble, point, d);
        response.family->moments(response, &means[d], &(double){0});
    }
}

void curves_add_trial(json_t *trials, Participant *participant, const double *row, double y) {
    const Condition *condition = participant->condition;
    json_t *inputs = json_object(), *observed = json_object(), *predicted = json_object();
    for (int i = 0; i < condition_input_count(condition); i++)
        if (input_is_presented(condition->roles[i]))
            json_object_set_new(inputs, condition->target->names[i], number_or_null(row[i]));
    double seen[MAX_INPUTS], means[TRIAL_DRAWS];
    blind_input(condition, row, seen);
    Arena arena = {0};
    Ensemble ensembles[MAX_INPUTS];
    bool valid = check_draw(participant->check, &(Points){1, condition->target->dimension, seen}, TRIAL_DRAWS, &arena,
                            ensembles);
    for (int k = 0; k < model_response_count(condition->model); k++) {
        const char *name = response_name(condition->model, k);
        if (valid)
            fill_means(&ensembles[k], 0, means);
        json_object_set_new(observed, name, number_or_null(response_value(condition->model, k, row, y)));
        json_object_set_new(predicted, name, number_or_null(valid ? gsl_stats_mean(means, 1, TRIAL_DRAWS) : NAN));
    }
    arena_free(&arena);
    json_array_append_new(trials,
                          json_pack("{so so so}", "inputs", inputs, "observed", observed, "predicted", predicted));
}

static bool varies(const Points *points, int input) {
    for (size_t s = 1; s < points->count; s++)
        if (points_row(points, s)[input] != points->values[input])
            return true;
    return false;
}

/* -1 unless there is just one. */
static int only_input(const Participant *participant, const Points *points) {
    const Condition *condition = participant->condition;
    Points trials = trial_log_inputs(&participant->trials);
    bool read[MAX_INPUTS] = {0};
    mark_model_inputs(condition, read);
    int found = -1, count = 0;
    for (int i = 0; i < condition_input_count(condition); i++) {
        if (read[i] && (varies(points, i) || varies(&trials, i))) {
            found = i;
            count++;
        }
    }
    return count == 1 ? found : -1;
}

static bool reads_responses(const Condition *condition, int response) {
    bool read[MAX_INPUTS] = {0}, found = false;
    for (int m = 0; m < model_process_count(condition->model); m++)
        mark_response_inputs(process_response(model_process(condition->model, m), response),
                             condition->target->dimension, read);
    for (int i = condition_input_count(condition); i < condition->target->dimension; i++)
        found = found || read[i];
    return found;
}

static json_t *band_json(const Ensemble *ensemble, size_t points) {
    json_t *band = json_array();
    for (size_t s = 0; s < points; s++) {
        double means[CURVE_DRAWS];
        fill_means(ensemble, s, means);
        gsl_sort(means, 1, CURVE_DRAWS);
        json_array_append_new(
            band, json_pack("{so so so}", "mean", number_or_null(gsl_stats_mean(means, 1, CURVE_DRAWS)), "q025",
                            number_or_null(gsl_stats_quantile_from_sorted_data(means, 1, CURVE_DRAWS, 0.025)), "q975",
                            number_or_null(gsl_stats_quantile_from_sorted_data(means, 1, CURVE_DRAWS, 0.975))));
    }
    return band;
}

static json_t *curve_along(Participant *participant, const Points *points, int input, Arena *arena) {
    const Condition *condition = participant->condition;
    Ensemble ensembles[MAX_INPUTS];
    if (!check_draw(participant->check, points, CURVE_DRAWS, arena, ensembles))
        return json_null();
    json_t *values = json_array(), *bands = json_object();
    for (size_t s = 0; s < points->count; s++)
        json_array_append_new(values, number_or_null(points_row(points, s)[input]));
    /* A response that depends on another is no curve of the input alone. */
    for (int k = 0; k < model_response_count(condition->model); k++)
        if (!reads_responses(condition, k))
            json_object_set_new(bands, response_name(condition->model, k), band_json(&ensembles[k], points->count));
    return json_pack("{ss so so}", "input", condition->target->names[input], "values", values, "responses", bands);
}

json_t *curves_json(Participant *participant) {
    const Condition *condition = participant->condition;
    Arena arena = {0};
    Target target = target_make(condition->target, &arena);
    Points points = check_points(condition, target_rule(&target, CURVE_POINTS, &arena).points, &arena);
    int input = model_has_states(condition->model) ? -1 : only_input(participant, &points);
    json_t *curve = input < 0 ? json_null() : curve_along(participant, &points, input, &arena);
    arena_free(&arena);
    return curve;
}
