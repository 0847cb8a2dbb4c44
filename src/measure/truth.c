#include "measure/truth.h"

#include <math.h>

Truth truth_make(const Condition *condition, Failure *failure, Arena *arena) {
    return (Truth){.evaluator = evaluator_make(condition->truth, condition->target, true, arena),
                   .states = states_make(condition->truth, condition, arena),
                   .failure = failure};
}

void truth_free(Truth *truth) {
    states_free(&truth->states);
}

void draw_parameters(const Process *process, StreamKey key, const char *purpose, double *parameters) {
    Stream stream;
    for (int p = 0; p < process->parameter_count; p++) {
        const Parameter *parameter = &process->parameters[p];
        if (process->draws.count > 0 && parameter->draws_column >= 0) {
            parameters[p] = points_row(&process->draws, key.experiment % process->draws.count)[parameter->draws_column];
        } else {
            stream_open(&stream, key, purpose, parameter->name);
            parameters[p] = distribution_transform(&parameter->prior, stream_uniform(&stream));
        }
    }
}

void truth_reset(Truth *truth, StreamKey key) {
    draw_parameters(truth->evaluator.process, key, "truth", truth->states.parameters);
    states_start(&truth->states);
    stream_open(&truth->noise, key, "noise", NULL);
    if (truth->misfit)
        misfit_draw(truth->misfit, &truth->evaluator, truth->states.parameters, key, truth->failure);
}

bool truth_response(Truth *truth, const double *x, Response *response) {
    states_at(&truth->states, x);
    return evaluator_checked_response(&truth->evaluator, x, truth->states.parameters, response, truth->failure) &&
           (!truth->misfit || misfit_apply(truth->misfit, x, response));
}

double truth_answer(Truth *truth, const double *x, Stream *stream) {
    Response response;
    return truth_response(truth, x, &response) ? response.family->transform(response, stream_uniform(stream)) : NAN;
}

double truth_mean(Truth *truth, const double *x) {
    Response response;
    double mean = NAN, variance = NAN;
    if (truth_response(truth, x, &response))
        response.family->moments(response, &mean, &variance);
    return mean;
}

void truth_quantities(Truth *truth, double *values) {
    const Process *process = truth->evaluator.process;
    const double anywhere[MAX_INPUTS] = {0};
    evaluator_response(&truth->evaluator, anywhere, truth->states.parameters);
    for (int q = 0; q < process->quantity_count; q++)
        values[q] = truth->evaluator.values[process->quantity_nodes[q]];
}
