#include "api/draws.h"

#include <gsl/gsl_randist.h>
#include <math.h>

bool model_can_be_drawn(const Model *model, Error *error) {
    return model->kind != MODEL_NESTED ||
           fail_at(error, model->place, "the model '%s' is nested, so it has no parameters to draw", model->name);
}

static void evaluate(const ParameterSample *sample, size_t item, double *nodes, double *quantities) {
    double parameters[MAX_PARAMETERS] = {0};
    for (int p = 0; p < sample->process->parameter_count; p++)
        parameters[p] = sample->values[(size_t)p * sample->count + item];
    quantities_evaluate(sample->process, parameters, nodes, quantities);
}

/* Systematic resampling: draw k lies where the members' samples, end to end, have a share (k + offset) / count. */
typedef struct {
    size_t count, drawn;
    double offset, mass;
} Resampler;

static bool draw_is_due(const Resampler *resampler) {
    return resampler->drawn < resampler->count &&
           (double)resampler->drawn + resampler->offset < resampler->mass * (double)resampler->count;
}

static double total_mass(const ParameterSample *sample) {
    double total = 0;
    for (size_t item = 0; item < sample->count; item++)
        total += sample->probability * sample->weights[item];
    return total;
}

static void start_row(const Model *model, int member, double *row) {
    for (int m = 0; model->kind == MODEL_ONE_OF && m < model->member_count; m++) {
        *row++ = m == member;
        for (int q = 0; q < model->members[m]->quantity_count; q++)
            *row++ = NAN;
    }
}

static void draw_in_order(Posterior *posterior, Resampler resampler, double *values) {
    const Model *model = posterior->model;
    size_t width = (size_t)model->quantity_count, first = 0;
    double total = 0;
    for (int m = 0; m < model_process_count(model); m++) {
        ParameterSample sample = posterior->belief->parameter_sample(posterior, m);
        total += total_mass(&sample);
    }
    /* So that rounding cannot leave the last draw beyond the end. */
    total *= 1 - 1e-9;
    for (int m = 0; m < model_process_count(model); m++) {
        const Process *process = model_process(model, m);
        ParameterSample sample = posterior->belief->parameter_sample(posterior, m);
        double *nodes = NEW(double, process->graph.count);
        first += model->kind == MODEL_ONE_OF;
        for (size_t item = 0; item < sample.count; item++) {
            for (resampler.mass += sample.probability * sample.weights[item] / total; draw_is_due(&resampler);
                 resampler.drawn++) {
                double *row = values + resampler.drawn * width;
                start_row(model, m, row);
                evaluate(&sample, item, nodes, row + first);
                if (model->shared_focus)
                    row[width - 1] = row[model->shared_focus[m]];
            }
        }
        first += (size_t)process->quantity_count;
        deallocate(nodes);
    }
}

bool participant_draws(Participant *participant, size_t count, double *values, Error *error) {
    const Model *model = participant->condition->model;
    if (!model_can_be_drawn(model, error))
        return false;
    if (count == 0 || model->quantity_count == 0)
        return true;
    Stream stream;
    stream_open(&stream, participant->key, "posterior draws", NULL);
    stream_seek(&stream, learner_log(participant->learner)->count);
    draw_in_order(learner_belief(participant->learner)->in_force, (Resampler){count, .offset = stream_uniform(&stream)},
                  values);
    gsl_rng generator = stream_generator(&stream);
    gsl_ran_shuffle(&generator, values, count, (size_t)model->quantity_count * sizeof *values);
    return true;
}
