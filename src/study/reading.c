#include "study/reading.h"

#include "study/protocol.h"

/* With no `roots`, of the whole graph. */
static void mark_graph_inputs(const Graph *graph, const int *roots, int root_count, int dimension, bool *read) {
    bool *needed = graph_needed(graph, roots, root_count);
    for (int i = 0; i < graph->count; i++)
        if ((!roots || needed[i]) && graph->nodes[i].operation == OP_INPUT && graph->nodes[i].index < dimension)
            read[graph->nodes[i].index] = true;
    deallocate(needed);
}

static void mark_all(int dimension, bool *read) {
    for (int i = 0; i < dimension; i++)
        read[i] = true;
}

void mark_response_inputs(const Process *response, int dimension, bool *read) {
    mark_graph_inputs(&response->graph, response->arguments, response->argument_count, dimension, read);
}

void mark_state_inputs(const Process *process, int dimension, bool *read) {
    mark_graph_inputs(&process->states.graph, NULL, 0, dimension, read);
}

void mark_model_inputs(const Condition *condition, bool *read) {
    const Model *model = condition->model;
    int dimension = condition->target->dimension;
    if (model->nested)
        mark_graph_inputs(&model->nested->graph, &model->nested->argument, 1, dimension, read);
    for (int m = 0; m < model_process_count(model); m++) {
        mark_response_inputs(model_process(model, m), dimension, read);
        mark_state_inputs(model_process(model, m), dimension, read);
        if (process_uses_here(model_process(model, m)))
            mark_all(condition_input_count(condition), read);
    }
}

void mark_protocol_inputs(const Condition *condition, bool *read) {
    const Protocol *protocol = condition->protocol;
    int dimension = condition->target->dimension;
    if (!protocol)
        return;
    mark_graph_inputs(&protocol->graph, NULL, 0, dimension, read);
    for (const Clause *clause = protocol->clauses; clause < protocol->clauses + protocol->clause_count; clause++)
        if (clause->kind == CLAUSE_NEXT)
            read[clause->input] = true;
    for (const Call *call = protocol->calls; call < protocol->calls + protocol->call_count; call++) {
        if (call->query == QUERY_HERE)
            mark_all(condition_input_count(condition), read);
        if (call->query == QUERY_INFORMATION || call->query == QUERY_MODEL_STATE)
            mark_model_inputs(condition, read);
    }
}
