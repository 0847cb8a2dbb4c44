/* Running the steps of a pass. */
#include <math.h>

#include "formula/program/steps.h"

static Linear scaled(Linear linear, double factor) {
    return (Linear){linear.source, factor * linear.scale, linear.shift == 0 ? linear.shift : factor * linear.shift};
}

static Linear linear_of(const Program *program, const Pass *pass, int node) {
    if (node == NONE || is_fixed(program, node))
        return (Linear){NONE, node == NONE ? 1 : program->numbers[node], -0.0};
    return pass->folded[node] ? pass->linear[node] : (Linear){node, 1, -0.0};
}

static Linear find_linear(const Program *program, const Pass *pass, int node) {
    const Node *at = &program->graph->nodes[node];
    int varying = varying_operand(program, node);
    Linear linear = linear_of(program, pass, varying);
    if (at->operation == OP_NEGATE)
        return scaled(linear, -1);
    bool varying_first = varying == at->operands[0];
    double number = program->numbers[at->operands[varying_first ? 1 : 0]];
    if (at->operation == OP_MULTIPLY || at->operation == OP_DIVIDE)
        return scaled(linear, at->operation == OP_MULTIPLY ? number : 1 / number);
    if (at->operation == OP_SUBTRACT && varying_first)
        number = -number;
    else if (at->operation == OP_SUBTRACT)
        linear = scaled(linear, -1);
    linear.shift += number;
    return linear;
}

static void prepare_step(const Program *program, const Pass *pass, Step *step) {
    Linear reads[3];
    for (int k = 0; k < 3; k++) {
        reads[k] =
            step->reads[k] == step->result ? pass->linear[step->result] : linear_of(program, pass, step->reads[k]);
        if (step->negated[k])
            reads[k] = scaled(reads[k], -1);
    }
    Elementwise operation = step->operation;
    double base = reads[0].scale;
    if (step->kind == STEP_FIXED_BASE && base > 0 && isfinite(base) && base != 1) {
        reads[0] = scaled(reads[1], log(base));
        operation = EACH_EXP;
    }
    step->kernel = pass->single ? program->kernels->singles[operation] : program->kernels->doubles[operation];
    for (int k = 0; k < 3; k++) {
        step->sources[k] = reads[k].source;
        step->operands[k] = (Operand){pass->ones, reads[k].scale, reads[k].shift};
    }
}

static void prepare(const Program *program, Pass *pass) {
    for (int l = 0; l < pass->linear_count; l++)
        pass->linear[pass->linear_nodes[l]] = find_linear(program, pass, pass->linear_nodes[l]);
    for (int s = 0; s < pass->step_count; s++)
        prepare_step(program, pass, &pass->steps[s]);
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

void pass_run(const Program *program, Pass *pass, size_t count) {
    if (!pass->prepared)
        prepare(program, pass);
    for (Step *step = pass->steps; step < pass->steps + pass->step_count; step++) {
        for (int k = 0; k < 3; k++)
            if (step->sources[k] != NONE)
                step->operands[k].values = pass->blocks[step->sources[k]];
        void *out = pass->buffers[step->result];
        if (step->kind == STEP_SCALAR)
            run_scalar(program->graph->nodes[step->result].operation, pass->single, count, step->operands, out);
        else
            step->kernel(count, step->operands, out);
    }
}
