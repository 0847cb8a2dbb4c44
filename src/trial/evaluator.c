#include "trial/evaluator.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

const char *const status_names[STATUS_COUNT] = {
    [STATUS_PENDING] = "pending",
    [STATUS_DONE] = "done",
    [STATUS_IMPOSSIBLE_OBSERVATION] = "impossible_observation",
    [STATUS_INVALID_MODEL] = "invalid_model",
    [STATUS_INVALID_TRUTH] = "invalid_truth",
    [STATUS_NUMERICAL_FAILURE] = "numerical_failure",
};

bool failure_raise(Failure *failure, Status status, Place place, const char *format, ...) {
    if (failed(failure))
        return false;
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    failure->status = status;
    return fail_at(&failure->error, place, "%s", text);
}

/* A line such as best(...) has nodes for every candidate, and the response seldom needs them. */
Evaluator evaluator_make(const Process *process, const InputSpace *inputs, bool is_truth, Arena *arena) {
    const Graph *graph = &process->graph;
    bool *is_needed = graph_needed(graph, process->arguments, process->argument_count);
    int *needed = ARENA_NEW(arena, int, (size_t)graph->count), count = 0;
    for (int node = 0; node < graph->count; node++)
        if (is_needed[node])
            needed[count++] = node;
    deallocate(is_needed);
    return (Evaluator){process, inputs, is_truth, ARENA_NEW(arena, double, (size_t)graph->count), {0}, needed, count};
}

Response evaluator_response(Evaluator *evaluator, const double *x, const double *parameters) {
    const Process *process = evaluator->process;
    if (evaluator->needed)
        graph_evaluate_nodes(&process->graph, evaluator->needed, evaluator->needed_count, x, parameters,
                             evaluator->values);
    else
        graph_evaluate(&process->graph, x, parameters, evaluator->values);
    for (int a = 0; a < process->argument_count; a++)
        evaluator->arguments[a] = evaluator->values[process->arguments[a]];
    return (Response){process->family, process->argument_count, evaluator->arguments};
}

Response evaluator_response_of_inputs(Evaluator *evaluator, const double *x) {
    double inputs[MAX_INPUTS], parameters[MAX_PARAMETERS];
    for (int i = 0; i < MAX_INPUTS; i++)
        inputs[i] = i < evaluator->inputs->dimension ? x[i] : NAN;
    for (int p = 0; p < MAX_PARAMETERS; p++)
        parameters[p] = NAN;
    return evaluator_response(evaluator, inputs, parameters);
}

void quantities_evaluate(const Process *process, const double *parameters, double *nodes, double *quantities) {
    /* A quantity reads no input and no state, but the graph that it is part of does. */
    double inputs[MAX_INPUTS] = {0};
    graph_evaluate(&process->graph, inputs, parameters, nodes);
    for (int q = 0; q < process->quantity_count; q++)
        quantities[q] = nodes[process->quantity_nodes[q]];
}

/* Follows a NaN down to the operation that made it. The branch that an `if` did not take is no suspect. */
static int origin_of_nan(const Evaluator *evaluator, int node) {
    for (;;) {
        const Node *at = &evaluator->process->graph.nodes[node];
        int next = -1;
        for (int k = 0; at->operation > OP_PARAMETER && k < 3 && at->operands[k] >= 0 && next < 0; k++) {
            bool taken = at->operation != OP_IF || k == 0 || (evaluator->values[at->operands[0]] != 0) == (k == 1);
            next = taken && isnan(evaluator->values[at->operands[k]]) ? at->operands[k] : -1;
        }
        if (next < 0)
            return node;
        node = next;
    }
}

static bool contains(const Graph *graph, int root, int node) {
    if (root < node)
        return false;
    bool *needed = graph_needed(&(Graph){graph->nodes, root + 1}, &root, 1), found = needed[node];
    deallocate(needed);
    return found;
}

/* The first definition that holds the source of a NaN argument, or NULL if y's own line is to blame. */
static const Definition *definition_to_blame(const Evaluator *evaluator) {
    const Process *process = evaluator->process;
    const int *written = process->arguments + process->argument_count;
    for (int a = 0; a < process->written_count; a++) {
        if (!isnan(evaluator->values[written[a]]))
            continue;
        int origin = origin_of_nan(evaluator, written[a]);
        for (int d = 0; d < process->definition_count; d++) {
            const Definition *definition = &process->definitions[d];
            if (isnan(evaluator->values[definition->node]) && contains(&process->graph, definition->node, origin))
                return definition;
        }
    }
    return NULL;
}

static void append_value(Error *error, const char *before, const char *name, double value) {
    error_append(error, "%s%s%s%.6g", before, name, *name ? " = " : "", isnan(value) ? NAN : value);
}

static bool reads_input(const Graph *graph, int input) {
    for (const Node *node = graph->nodes; node < graph->nodes + graph->count; node++)
        if (node->operation == OP_INPUT && node->index == input)
            return true;
    return false;
}

static void append_point(const Evaluator *evaluator, const double *x, const double *parameters, Error *error) {
    const Process *process = evaluator->process;
    const char *joint = " at ";
    for (int i = 0; i < evaluator->inputs->dimension; i++) {
        /* A model is given 0 for an input that only the truth sees. */
        if (!isnan(x[i]) && (evaluator->is_truth || x[i] != 0 || reads_input(&process->graph, i))) {
            append_value(error, joint, evaluator->inputs->names[i], x[i]);
            joint = ", ";
        }
    }
    for (int p = 0; p < process->parameter_count; p++)
        append_value(error, p == 0 ? " with " : ", ", process->parameters[p].name, parameters[p]);
    for (int d = 0; d < process->definition_count; d++)
        append_value(error, d == 0 ? ", so " : ", ", process->definitions[d].name,
                     evaluator->values[process->definitions[d].node]);
}

bool evaluator_checked_response(Evaluator *evaluator, const double *x, const double *parameters, Response *response,
                                Failure *failure) {
    *response = evaluator_response(evaluator, x, parameters);
    const char *objection = response->family->objection(*response, evaluator->is_truth);
    if (!objection || failed(failure))
        return !objection;
    const Process *process = evaluator->process;
    /* Of named responses, the first that is invalid is to blame. Of two on one line, the second has all the arguments.
     */
    for (const Process *named = process->named, *end = named + process->named_count; named < end; named++) {
        if (named + 1 < end && named[1].response_text == named->response_text)
            continue;
        Evaluator own = {named, evaluator->inputs, evaluator->is_truth, .values = evaluator->values};
        if (!evaluator_checked_response(&own, x, parameters, &(Response){0}, failure))
            return false;
    }
    graph_evaluate(&process->graph, x, parameters, evaluator->values);
    const char *role = evaluator->is_truth ? "truth" : "model";
    Status status = evaluator->is_truth ? STATUS_INVALID_TRUTH : STATUS_INVALID_MODEL;
    const Definition *blamed = definition_to_blame(evaluator);
    if (blamed) {
        failure_raise(failure, status, blamed->place, "%s '%s': `%s: %.200s` is not a number", role, process->name,
                      blamed->name, blamed->text);
    } else {
        failure_raise(failure, status, process->response_place, "%s '%s': in `%s: %.200s`, %s, but the arguments are ",
                      role, process->name, process->response_name, process->response_text, objection);
        const int *written = process->arguments + process->argument_count;
        for (int a = 0; a < process->written_count; a++)
            append_value(&failure->error, a == 0 ? "(" : ", ", "", evaluator->values[written[a]]);
        error_append(&failure->error, ")");
    }
    append_point(evaluator, x, parameters, &failure->error);
    return false;
}
