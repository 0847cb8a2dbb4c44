#include <math.h>
#include <string.h>

#include "design/protocol/interpreter.h"
#include "design/protocol/machine.h"

static Frame frame_make(Interpreter *interpreter, Points sites) {
    size_t nodes = (size_t)interpreter->protocol->graph.count;
    return (Frame){sites, ARENA_NEW(&interpreter->arena, double *, nodes),
                   ARENA_NEW(&interpreter->arena, uint64_t, nodes), 1};
}

Interpreter *interpreter_new(const Setup *setup, const CandidateSet *set) {
    const Condition *condition = setup->condition;
    if (!condition->protocol)
        return NULL;
    Interpreter *interpreter = NEW(Interpreter, 1);
    *interpreter = (Interpreter){setup, condition->protocol, set, .integrator = integrator_new(setup),
                                 .sums = input_sums_make(condition, (size_t)condition->protocol->call_count)};
    if (model_needs_quadrature(condition->model))
        interpreter->information = information_new(setup, ABOUT_PARAMETERS, INFORMATION_FOR_RANKING);
    Points one = {1, setup->candidates.dimension, interpreter->x};
    interpreter->common = frame_make(interpreter, one);
    interpreter->site = frame_make(interpreter, one);
    interpreter->candidates = frame_make(interpreter, set->present);
    interpreter->target = frame_make(interpreter, (Points){0});
    int processes = model_process_count(condition->model);
    interpreter->model_states = ARENA_NEW(&interpreter->arena, States, (size_t)processes);
    for (int m = 0; m < processes; m++)
        interpreter->model_states[m] = states_make(model_process(condition->model, m), condition, &interpreter->arena);
    return interpreter;
}

void interpreter_free(Interpreter *interpreter) {
    if (!interpreter)
        return;
    for (int m = 0; m < model_process_count(interpreter->setup->condition->model); m++)
        states_free(&interpreter->model_states[m]);
    information_free(interpreter->information);
    integrator_free(interpreter->integrator);
    input_sums_clear(&interpreter->sums);
    arena_free(&interpreter->target_arena);
    arena_free(&interpreter->arena);
    deallocate(interpreter);
}

void interpreter_visit(Interpreter *interpreter, Site site) {
    memcpy(interpreter->x, site.x, (size_t)condition_input_count(interpreter->setup->condition) * sizeof(double));
    interpreter->moment.site = (Site){interpreter->x, site.candidate};
    interpreter->site.stamp++;
}

void interpreter_enter(Interpreter *interpreter, Moment moment) {
    interpreter->moment = moment;
    memcpy(interpreter->x, moment.site.x, (size_t)interpreter->site.sites.dimension * sizeof(double));
    interpreter_visit(interpreter, moment.site);
    interpreter->common.stamp++;
    interpreter->candidates.stamp++;
    interpreter->target.stamp++;
    interpreter->has_information = false;
    integrator_move(interpreter->integrator, moment.posterior, interpreter->key, moment.step);
}

void interpreter_reset(Interpreter *interpreter, StreamKey key, Moment moment) {
    const Protocol *protocol = interpreter->protocol;
    interpreter->key = key;
    input_sums_clear(&interpreter->sums);
    if (interpreter->setup->held_out) {
        arena_free(&interpreter->target_arena);
        interpreter->target_rule = (Rule){0};
    }
    for (int m = 0; m < model_process_count(interpreter->setup->condition->model); m++)
        states_start(&interpreter->model_states[m]);
    interpreter_enter(interpreter, moment);
    for (int k = 0; k < protocol->call_count; k++)
        if (protocol->calls[k].query == QUERY_STATE)
            interpreter->states[k] = interpreter_value(interpreter, protocol->calls[k].second);
}

void interpreter_advance(Interpreter *interpreter) {
    const Protocol *protocol = interpreter->protocol;
    double next[MAX_CALLS];
    for (int k = 0; k < protocol->call_count; k++)
        next[k] = protocol->calls[k].query <= QUERY_HERE ? interpreter_value(interpreter, protocol->calls[k].value) : 0;
    for (int k = 0; k < protocol->call_count; k++) {
        (protocol->calls[k].per_track ? interpreter->moment.track->states : interpreter->states)[k] = next[k];
        if (protocol->calls[k].query == QUERY_HERE)
            input_sums_add(&interpreter->sums, interpreter->x, (size_t)k, next[k]);
    }
    for (int m = 0; m < model_process_count(interpreter->setup->condition->model); m++)
        states_advance(&interpreter->model_states[m], interpreter->x, interpreter->moment.y);
}

static void fill_leaf(Interpreter *interpreter, Frame *frame, int leaf, double *values) {
    if (leaf >= FIRST_CALL_LEAF)
        interpreter_call(interpreter, frame, leaf - FIRST_CALL_LEAF, values);
    else if (leaf == Y_LEAF)
        values[0] = interpreter->moment.y;
    else
        for (size_t s = 0; s < frame->sites.count; s++)
            values[s] = points_row(&frame->sites, s)[leaf];
}

/* Where the condition of an `if` is the same at every site, the branch not taken is not worked out. */
static void fill_operation(Interpreter *interpreter, Frame *frame, const Node *node, double *values) {
    static const double unused = 0;
    NodeValues operands[3] = {interpreter_evaluate(interpreter, frame, node->operands[0]), {&unused, 0}, {&unused, 0}};
    bool decided = node->operation == OP_IF && (operands[0].stride == 0 || frame->sites.count == 1);
    for (int k = 1; k < 3 && node->operands[k] >= 0; k++)
        if (!decided || (operands[0].values[0] != 0) == (k == 1))
            operands[k] = interpreter_evaluate(interpreter, frame, node->operands[k]);
    for (size_t s = 0; s < frame->sites.count; s++)
        values[s] = operation_apply(node->operation, node_value(operands[0], s), node_value(operands[1], s),
                                    node_value(operands[2], s));
}

NodeValues interpreter_evaluate(Interpreter *interpreter, Frame *frame, int number) {
    const Node *node = &interpreter->protocol->graph.nodes[number];
    size_t stride = interpreter->protocol->varies[number];
    if (node->operation == OP_CONSTANT)
        return (NodeValues){&node->constant, 0};
    if (stride == 0)
        frame = &interpreter->common;
    if (!frame->values[number])
        frame->values[number] = ARENA_NEW(&interpreter->arena, double, frame->sites.count);
    if (frame->stamps[number] != frame->stamp) {
        if (node->operation == OP_INPUT)
            fill_leaf(interpreter, frame, node->index, frame->values[number]);
        else
            fill_operation(interpreter, frame, node, frame->values[number]);
        frame->stamps[number] = frame->stamp;
    }
    return (NodeValues){frame->values[number], stride};
}

double interpreter_value(Interpreter *interpreter, int node) {
    return node_value(interpreter_evaluate(interpreter, &interpreter->site, node), 0);
}

NodeValues interpreter_values(Interpreter *interpreter, int node) {
    return interpreter_evaluate(interpreter, &interpreter->candidates, node);
}
