#include "design/protocol/integrator.h"

#include <math.h>
#include <string.h>

#include "stats/weighted.h"
#include "trial/states.h"

/* One integrand, ready to run over the sample from which its terms were made. */
typedef struct {
    Program *program;
    Terms terms;
    const Posterior *posterior;
    uint64_t stamp;
    double *node_values;
} Prepared;

/* One parameter vector of one process. */
typedef struct {
    bool known;
    int process;
    double parameters[MAX_PARAMETERS];
} Vector;

struct Integrator {
    const Setup *setup;
    int process_count;
    Prepared *prepared; /* for each call and process */
    States *states;     /* for each process */

    Posterior *posterior;
    StreamKey key;
    size_t step;
    bool has_samples, has_means, has_deviations;
    ParameterSample *samples;
    double *means, *deviations; /* of the model's quantities */
    Vector at_means, drawn;

    /* The samples of all processes, end to end. */
    size_t count, value_capacity, weight_capacity;
    double *values, *pooled_weights;
    const double *weights;
    double total_weight; /* 1 but for rounding, which would make a certainty more or less than 1 */
    Arena arena;
};

Integrator *integrator_new(const Setup *setup) {
    const Model *model = setup->condition->model;
    Integrator *integrator = NEW(Integrator, 1);
    Arena *arena = &integrator->arena;
    size_t processes = (size_t)model_process_count(model);
    integrator->setup = setup;
    integrator->process_count = (int)processes;
    integrator->prepared = ARENA_NEW(arena, Prepared, (size_t)setup->condition->protocol->call_count * processes);
    integrator->samples = ARENA_NEW(arena, ParameterSample, processes);
    integrator->means = ARENA_NEW(arena, double, (size_t)model->quantity_count);
    integrator->deviations = ARENA_NEW(arena, double, (size_t)model->quantity_count);
    integrator->states = ARENA_NEW(arena, States, processes);
    for (int m = 0; m < integrator->process_count; m++)
        integrator->states[m] = states_make(model_process(model, m), setup->condition, arena);
    return integrator;
}

void integrator_free(Integrator *integrator) {
    for (int i = 0; i < integrator->setup->condition->protocol->call_count * integrator->process_count; i++) {
        if (integrator->prepared[i].program)
            program_free(integrator->prepared[i].program);
        deallocate(integrator->prepared[i].terms.values);
    }
    for (int m = 0; m < integrator->process_count; m++)
        states_free(&integrator->states[m]);
    deallocate(integrator->values);
    deallocate(integrator->pooled_weights);
    arena_free(&integrator->arena);
    deallocate(integrator);
}

void integrator_move(Integrator *integrator, Posterior *posterior, StreamKey key, size_t step) {
    integrator->posterior = posterior;
    integrator->key = key;
    integrator->step = step;
    integrator->total_weight = 0;
    integrator->has_samples = integrator->has_means = integrator->has_deviations = false;
    integrator->at_means.known = integrator->drawn.known = false;
}

static void take_samples(Integrator *integrator) {
    if (integrator->has_samples)
        return;
    integrator->has_samples = true;
    integrator->count = 0;
    for (int m = 0; m < integrator->process_count; m++) {
        integrator->samples[m] = integrator->posterior->belief->parameter_sample(integrator->posterior, m);
        integrator->count += integrator->samples[m].count;
    }
    integrator->weights = integrator->samples[0].weights;
    if (integrator->process_count == 1)
        return;
    double *weights = integrator->pooled_weights =
        reserve(integrator->pooled_weights, &integrator->weight_capacity, integrator->count, sizeof(double));
    integrator->weights = weights;
    for (const ParameterSample *sample = integrator->samples; sample < integrator->samples + integrator->process_count;
         sample++)
        for (size_t i = 0; i < sample->count; i++)
            *weights++ = sample->probability * sample->weights[i];
}

static Prepared *prepared_for(Integrator *integrator, int call, int process) {
    return &integrator->prepared[call * integrator->process_count + process];
}

static void run_integrand(Integrator *integrator, const Integrand *integrand, Prepared *prepared,
                          const ParameterSample *sample, const double *arguments, double *values) {
    if (!prepared->program)
        prepared->program =
            program_new(&integrand->graph, &integrand->root, 1, USES_PARAMETERS, integrator->setup->kernels);
    if (prepared->terms.count != sample->count) {
        deallocate(prepared->terms.values);
        prepared->terms = program_new_terms(prepared->program, sample->count);
        prepared->posterior = NULL;
    }
    if (prepared->posterior != integrator->posterior || prepared->stamp != sample->stamp)
        program_hoist(prepared->program, sample->values, sample->count, 1, &prepared->terms);
    prepared->posterior = integrator->posterior;
    prepared->stamp = sample->stamp;
    program_fix(prepared->program, arguments);
    for (size_t start = 0; start < sample->count; start += BLOCK) {
        size_t count = smaller(BLOCK, sample->count - start);
        memcpy(values + start, program_run(prepared->program, &prepared->terms, start, count)->values,
               count * sizeof *values);
    }
}

static void fill_values(Integrator *integrator, int call, const Integrand *integrands, const double *arguments) {
    take_samples(integrator);
    double *values = integrator->values =
        reserve(integrator->values, &integrator->value_capacity, integrator->count, sizeof(double));
    if (integrator->total_weight == 0) {
        for (size_t i = 0; i < integrator->count; i++)
            values[i] = 1;
        integrator->total_weight = integrator->setup->kernels->dot(integrator->count, integrator->weights, values);
    }
    for (int m = 0; m < integrator->process_count; m++) {
        const ParameterSample *sample = &integrator->samples[m];
        if (sample->count > 0)
            run_integrand(integrator, &integrands[m], prepared_for(integrator, call, m), sample, arguments, values);
        values += sample->count;
        arguments += integrands[m].argument_count;
    }
}

/* A value that has no weight does not count, even if it is not a number. */
static double mean_of_values(Integrator *integrator) {
    const Kernels *kernels = integrator->setup->kernels;
    double mean = kernels->dot(integrator->count, integrator->weights, integrator->values);
    if (!isnan(mean))
        return mean / integrator->total_weight;
    for (size_t i = 0; i < integrator->count; i++)
        integrator->values[i] = integrator->weights[i] > 0 ? integrator->values[i] : 0;
    return kernels->dot(integrator->count, integrator->weights, integrator->values) / integrator->total_weight;
}

static double summarise_values(Integrator *integrator, Query query, double share) {
    double *values = integrator->values;
    if (query == QUERY_QUANTILE)
        return weighted_quantile(integrator->count, values, integrator->weights, share);
    for (size_t i = 0; query == QUERY_PROBABILITY && i < integrator->count; i++)
        values[i] = isnan(values[i]) ? NAN : (double)(values[i] != 0);
    double mean = mean_of_values(integrator);
    if (query != QUERY_SD)
        return mean;
    for (size_t i = 0; i < integrator->count; i++)
        values[i] = (values[i] - mean) * (values[i] - mean);
    return sqrt(mean_of_values(integrator));
}

/* These are the numbers that the results file holds, and are exact where the posterior is. */
static double summarise_quantity(Integrator *integrator, Query query, int quantity, double share) {
    Posterior *posterior = integrator->posterior;
    if (query == QUERY_QUANTILE)
        return posterior->belief->quantile(posterior, quantity, share);
    bool wants_deviation = query == QUERY_SD;
    if (!integrator->has_means || (wants_deviation && !integrator->has_deviations))
        posterior->belief->moments(posterior, integrator->means, wants_deviation ? integrator->deviations : NULL);
    integrator->has_means = true;
    integrator->has_deviations = integrator->has_deviations || wants_deviation;
    return wants_deviation ? integrator->deviations[quantity] : integrator->means[quantity];
}

/* Under one_of, those of the most probable member. */
static void find_means(Integrator *integrator, Vector *vector) {
    vector->process = 0;
    for (int m = 1; m < integrator->process_count; m++)
        if (integrator->samples[m].probability > integrator->samples[vector->process].probability)
            vector->process = m;
    const ParameterSample *sample = &integrator->samples[vector->process];
    States *states = &integrator->states[vector->process];
    for (int p = 0; p < sample->process->parameter_count; p++)
        states->parameters[p] =
            integrator->setup->kernels->dot(sample->count, sample->weights, sample->values + (size_t)p * sample->count);
    if (sample->process->states.parameter_count > 0)
        states_replay(states, integrator->setup->log);
    memcpy(vector->parameters, states->parameters, sizeof vector->parameters);
}

static void find_draw(Integrator *integrator, Vector *vector) {
    Stream stream;
    stream_open(&stream, integrator->key, "protocol draw", NULL);
    stream_seek(&stream, integrator->step);
    size_t item = weighted_pick(integrator->count, integrator->weights, stream_uniform(&stream));
    for (vector->process = 0; item >= integrator->samples[vector->process].count; vector->process++)
        item -= integrator->samples[vector->process].count;
    const ParameterSample *sample = &integrator->samples[vector->process];
    for (int p = 0; p < sample->process->parameter_count + sample->process->states.parameter_count; p++)
        vector->parameters[p] = sample->values[(size_t)p * sample->count + item];
}

static double value_at_vector(Integrator *integrator, int number, const Call *call, const double *arguments) {
    Vector *vector = call->query == QUERY_PLUGIN ? &integrator->at_means : &integrator->drawn;
    take_samples(integrator);
    if (!vector->known && call->query == QUERY_PLUGIN)
        find_means(integrator, vector);
    else if (!vector->known)
        find_draw(integrator, vector);
    vector->known = true;
    for (int m = 0; m < vector->process; m++)
        arguments += call->integrands[m].argument_count;
    const Integrand *integrand = &call->integrands[vector->process];
    Prepared *prepared = prepared_for(integrator, number, vector->process);
    if (!prepared->node_values)
        prepared->node_values = ARENA_NEW(&integrator->arena, double, (size_t)integrand->graph.count);
    graph_evaluate(&integrand->graph, arguments, vector->parameters, prepared->node_values);
    return prepared->node_values[integrand->root];
}

double integrator_value(Integrator *integrator, int number, const double *arguments, double share) {
    const Call *call = &integrator->setup->condition->protocol->calls[number];
    if (call->query == QUERY_PLUGIN || call->query == QUERY_DRAW)
        return value_at_vector(integrator, number, call, arguments);
    if (call->query == QUERY_QUANTILE && !(share >= 0 && share <= 1))
        return NAN;
    if (call->integrands->quantity >= 0 && call->query != QUERY_PROBABILITY)
        return summarise_quantity(integrator, call->query, call->integrands->quantity, share);
    fill_values(integrator, number, call->integrands, arguments);
    return summarise_values(integrator, call->query, share);
}
