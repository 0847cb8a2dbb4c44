#include "measure/truth.h"

#include <math.h>
#include <string.h>

#include "study/reading.h"

Truth truth_make(const Condition *condition, const Kernels *kernels, Failure *failure, Arena *arena) {
    const Process *process = condition->truth;
    Truth truth = {condition,
                   process_response_count(process),
                   ARENA_NEW(arena, TrueResponse, (size_t)process_response_count(process)),
                   states_make(process, condition, arena),
                   failure,
                   .kernels = kernels};
    bool needed[MAX_INPUTS] = {0};
    for (int k = truth.response_count; k-- > 0;) {
        const Process *own = process_response(process, k);
        TrueResponse *response = &truth.responses[k];
        response->evaluator = evaluator_make(own, condition->target, true, arena);
        response->is_latent = response_is_named(own) && condition->roles[own->column] == INPUT_TRUTH_RESPONSE;
        response->matters = !response->is_latent || needed[own->column];
        if (response->matters)
            mark_response_inputs(own, condition->target->dimension, needed);
    }
    return truth;
}

void truth_free(Truth *truth) {
    states_free(&truth->states);
    arena_free(&truth->aim_arena);
    arena_free(&truth->misfit_arena);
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
    draw_parameters(truth->condition->truth, key, "truth", truth->states.parameters);
    states_start(&truth->states);
}

bool truth_response(Truth *truth, int index, const double *row, Response *response) {
    TrueResponse *own = &truth->responses[index];
    states_at(&truth->states, row);
    /* A misfit's shape is a function of the whole row, in which what is not yet known is 0. */
    double known[MAX_INPUTS];
    memcpy(known, row, (size_t)truth->condition->target->dimension * sizeof *row);
    for (int k = 0; truth->condition->response_count > 0 && k < truth->response_count; k++)
        if (k >= index || !truth->responses[k].matters)
            known[truth->responses[k].evaluator.process->column] = 0;
    return evaluator_checked_response(&own->evaluator, row, truth->states.parameters, response, truth->failure) &&
           (!own->misfit || misfit_apply(own->misfit, known, response));
}

double truth_answer(Truth *truth, double *row, Stream *stream) {
    for (int k = 0; k < truth->response_count; k++) {
        const Process *own = truth->responses[k].evaluator.process;
        Response response;
        double y = truth_response(truth, k, row, &response)
                       ? response.family->transform(response, stream_uniform(stream))
                       : NAN;
        if (!response_is_named(own) || isnan(y))
            return y;
        row[own->column] = y;
    }
    return 0;
}

void truth_quantities(Truth *truth, double *values) {
    quantities_evaluate(truth->condition->truth, truth->states.parameters, truth->responses->evaluator.values, values);
}
