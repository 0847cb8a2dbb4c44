#include "measure/surveyor.h"

#include <math.h>
#include <stdlib.h>

void surveyor_free(Surveyor *surveyor) {
    free(surveyor->outcomes);
    free(surveyor->first_outcome);
    free(surveyor->values);
    free(surveyor->weights);
    free(surveyor->joint_weights);
    free(surveyor->test_sites);
    free(surveyor->test_weights);
}

static size_t shifted_rule(Surveyor *surveyor, Response response, double *values, double *weights) {
    const Mixing *mixing = response.family->mixing;
    double location = response.arguments[mixing->location], scale = response.arguments[mixing->scale];
    double shape = mixing->shape < 0 ? 0 : response.arguments[mixing->shape];
    if (scale == 0) {
        values[0] = location;
        weights[0] = 1;
        return 1;
    }
    if (surveyor->standard_count == 0 || shape != surveyor->standard_shape) {
        double standard[3] = {shape, shape, shape};
        standard[mixing->location] = 0;
        standard[mixing->scale] = 1;
        surveyor->standard_shape = shape;
        surveyor->standard_count =
            response.family->rule((Response){response.family, response.argument_count, standard}, surveyor->order,
                                  surveyor->standard_values, surveyor->standard_weights);
    }
    for (size_t k = 0; k < surveyor->standard_count; k++) {
        values[k] = location + scale * surveyor->standard_values[k];
        weights[k] = surveyor->standard_weights[k];
    }
    return surveyor->standard_count;
}

Outcomes surveyor_outcomes(Surveyor *surveyor, Response response, double *values, double *weights) {
    Outcomes outcomes = {.values = values, .weights = weights, .total = 1};
    outcomes.count = response.family->discrete ? response.family->rule(response, surveyor->order, values, weights)
                                               : shifted_rule(surveyor, response, values, weights);
    response.family->moments(response, &outcomes.mean, &outcomes.variance);
    return outcomes;
}

static void begin(Surveyor *surveyor, Rule rule, bool sites_last) {
    if (!surveyor->outcomes) {
        surveyor->outcomes = NEW(Outcomes, rule.points.count);
        surveyor->first_outcome = NEW(size_t, rule.points.count + 1);
    }
    surveyor->survey = (Survey){.sites = rule.points,
                                .site_weights = rule.weights,
                                .sites_last = sites_last,
                                .outcomes = surveyor->outcomes,
                                .first_outcome = surveyor->first_outcome};
}

static void make_room(Surveyor *surveyor, size_t count) {
    surveyor->values = reserve(surveyor->values, &surveyor->value_capacity, count, sizeof(double));
    surveyor->weights = reserve(surveyor->weights, &surveyor->weight_capacity, count, sizeof(double));
    surveyor->joint_weights = reserve(surveyor->joint_weights, &surveyor->joint_capacity, count, sizeof(double));
}

/* The arrays may have moved while they grew, so pointers into them are set last. */
static const Survey *finish(Surveyor *surveyor) {
    Survey *survey = &surveyor->survey;
    for (size_t s = 0; s < survey->sites.count; s++) {
        size_t first = surveyor->first_outcome[s];
        surveyor->outcomes[s].values = surveyor->values + first;
        surveyor->outcomes[s].weights = surveyor->weights + first;
        for (size_t k = first; k < surveyor->first_outcome[s + 1]; k++)
            surveyor->joint_weights[k] = survey->site_weights[s] * surveyor->weights[k];
    }
    survey->values = surveyor->values;
    survey->joint_weights = surveyor->joint_weights;
    return survey;
}

const Survey *survey_by_rule(Surveyor *surveyor, Truth *truth) {
    const Rule *rule = &surveyor->rule;
    begin(surveyor, *rule, true);
    for (size_t s = 0, used = 0; s < rule->points.count; s++) {
        Response response;
        if (!truth_response(truth, points_row(&rule->points, s), &response))
            return NULL;
        make_room(surveyor, used + MAX_OUTCOMES);
        surveyor->outcomes[s] =
            surveyor_outcomes(surveyor, response, surveyor->values + used, surveyor->weights + used);
        surveyor->first_outcome[s + 1] = used += surveyor->outcomes[s].count;
        surveyor->survey.entropy += rule->weights[s] * response.family->entropy(response);
    }
    return finish(surveyor);
}

const Survey *survey_by_test_points(Surveyor *surveyor, Truth *truth, const Target *target, StreamKey key,
                                    size_t count) {
    int dimension = target->space->dimension;
    if (!surveyor->test_sites) {
        surveyor->test_sites = NEW(double, count *(size_t)dimension);
        surveyor->test_weights = NEW(double, count);
    }
    begin(surveyor, (Rule){{count, dimension, surveyor->test_sites}, surveyor->test_weights}, false);
    make_room(surveyor, count);
    surveyor->survey.entropy = NAN;
    Stream stream;
    stream_open(&stream, key, "test points", NULL);
    for (size_t s = 0; s < count; s++) {
        double *x = surveyor->test_sites + s * (size_t)dimension;
        target_draw(target, &stream, x);
        surveyor->values[s] = truth_answer(truth, x, &stream);
        surveyor->weights[s] = 1;
        surveyor->test_weights[s] = 1 / (double)count;
        surveyor->outcomes[s] = (Outcomes){.count = 1, .total = 1, .mean = surveyor->values[s]};
        surveyor->first_outcome[s + 1] = s + 1;
    }
    return failed(truth->failure) ? NULL : finish(surveyor);
}
