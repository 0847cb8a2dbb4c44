#include "formula/program/pass.h"

#include <math.h>

static Linear scaled(Linear linear, double factor) {
    return (Linear){linear.source, factor * linear.scale, linear.shift == 0 ? linear.shift : factor * linear.shift};
}

static Linear linear_of(const Side *side, const Pass *pass, int node) {
    if (node == NONE || is_fixed(side, node))
        return (Linear){NONE, node == NONE ? 1 : side->numbers[node], -0.0};
    return pass->folded[node] ? pass->linear[node] : (Linear){node, 1, -0.0};
}

static Linear find_linear(const Side *side, const Pass *pass, int node) {
    const Node *at = &side->graph->nodes[node];
    int varying = varying_operand(side, node);
    Linear linear = linear_of(side, pass, varying);
    if (at->operation == OP_NEGATE)
        return scaled(linear, -1);
    bool varying_first = varying == at->operands[0];
    double number = side->numbers[at->operands[varying_first ? 1 : 0]];
    if (at->operation == OP_MULTIPLY || at->operation == OP_DIVIDE)
        return scaled(linear, at->operation == OP_MULTIPLY ? number : 1 / number);
    if (at->operation == OP_SUBTRACT && varying_first)
        number = -number;
    else if (at->operation == OP_SUBTRACT)
        linear = scaled(linear, -1);
    linear.shift += number;
    return linear;
}

static void prepare_step(const Side *side, const Pass *pass, Step *step) {
    Linear reads[3];
    for (int k = 0; k < 3; k++) {
        reads[k] = step->reads[k] == step->result ? pass->linear[step->result] : linear_of(side, pass, step->reads[k]);
        if (step->negated[k])
            reads[k] = scaled(reads[k], -1);
    }
    step->present = step->operation;
    double base = reads[0].scale;
    if (step->kind == STEP_FIXED_BASE && base > 0 && isfinite(base) && base != 1) {
        reads[0] = scaled(reads[1], log(base));
        step->present = EACH_EXP;
    }
    for (int k = 0; k < 3; k++) {
        step->sources[k] = reads[k].source;
        step->operands[k] = (Operand){pass->ones, reads[k].scale, reads[k].shift};
    }
}

void pass_prepare(const Side *side, Pass *pass) {
    if (pass->prepared)
        return;
    for (int l = 0; l < pass->linear_count; l++)
        pass->linear[pass->linear_nodes[l]] = find_linear(side, pass, pass->linear_nodes[l]);
    for (int s = 0; s < pass->step_count; s++)
        prepare_step(side, pass, &pass->steps[s]);
    pass->prepared = true;
}

static void run_scalar(Operation operation, bool single, size_t count, const Operand *operands, void *out) {
    for (size_t i = 0; i < count; i++) {
        double values[3];
        for (int k = 0; k < 3; k++) {
            const void *block = operands[k].values;
            double value = single ? ((const float *)block)[i] : ((const double *)block)[i];
            values[k] = operands[k].scale * value + operands[k].shift;
        }
        double result = operation_apply(operation, values[0], values[1], values[2]);
        if (single)
            ((float *)out)[i] = (float)result;
        else
            ((double *)out)[i] = result;
    }
}

void pass_run(const Side *side, Pass *pass, size_t count) {
    Operator *const *kernels = pass->single ? side->kernels->singles : side->kernels->doubles;
    pass_prepare(side, pass);
    for (Step *step = pass->steps; step < pass->steps + pass->step_count; step++) {
        for (int k = 0; k < 3; k++)
            if (step->sources[k] != NONE)
                step->operands[k].values = pass->blocks[step->sources[k]];
        void *out = pass->buffers[step->result];
        if (step->kind == STEP_SCALAR)
            run_scalar(side->graph->nodes[step->result].operation, pass->single, count, step->operands, out);
        else
            kernels[step->present](count, step->operands, out);
    }
}
