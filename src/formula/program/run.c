#include <math.h>
#include <string.h>

#include "formula/program/steps.h"

static void whole_power(const Kernels *kernels, size_t count, const double *base, int exponent, double *out) {
    const double *so_far = base;
    for (int bit = 30 - __builtin_clz((unsigned)exponent); bit >= 0; bit--) {
        kernels->multiply(count, so_far, so_far, out);
        if (exponent >> bit & 1)
            kernels->multiply(count, out, base, out);
        so_far = out;
    }
}

static void fixed_base_power(const Program *program, size_t count, double base, const double *exponents, double *out) {
    if (base > 0 && isfinite(base) && base != 1) {
        program->kernels->scale_shift(count, exponents, log(base), 0, out);
        program->kernels->exp(count, out, out);
        return;
    }
    for (size_t i = 0; i < count; i++)
        out[i] = operation_apply(OP_POWER, base, exponents[i], 0);
}

static inline void apply_each(Operation operation, size_t count, const double *a, const double *b, const double *c,
                              double *out) {
    for (size_t i = 0; i < count; i++)
        out[i] = operation_apply(operation, a[i], b[i], c[i]);
}

/* The operations that have no kernel, but are too common to pay for a call on each value. */
static void run_selection(Operation operation, size_t count, const double *a, const double *b, const double *c,
                          double *out) {
    switch (operation) {
    case OP_ABS:
        for (size_t i = 0; i < count; i++)
            out[i] = fabs(a[i]);
        break;
    case OP_MIN:
        for (size_t i = 0; i < count; i++)
            out[i] = (a[i] < b[i]) | isnan(a[i]) ? a[i] : b[i];
        break;
    case OP_MAX:
        for (size_t i = 0; i < count; i++)
            out[i] = (a[i] > b[i]) | isnan(a[i]) ? a[i] : b[i];
        break;
    case OP_IF:
        for (size_t i = 0; i < count; i++)
            out[i] = isnan(a[i]) ? a[i] : a[i] != 0 ? b[i] : c[i];
        break;
    default:
        apply_each(operation, count, a, b, c, out);
    }
}

static void run_operation(const Kernels *kernels, Operation operation, size_t count, const double *a, const double *b,
                          const double *c, double *out) {
    Unary *unary = NULL;
    Binary *binary = NULL;
    switch (operation) {
    case OP_ADD:
        binary = kernels->add;
        break;
    case OP_SUBTRACT:
        binary = kernels->subtract;
        break;
    case OP_MULTIPLY:
        binary = kernels->multiply;
        break;
    case OP_DIVIDE:
        binary = kernels->divide;
        break;
    case OP_POWER:
        binary = kernels->power;
        break;
    case OP_EXP:
        unary = kernels->exp;
        break;
    case OP_LOG:
        unary = kernels->log;
        break;
    case OP_LOG1P:
        unary = kernels->log1p;
        break;
    case OP_SQRT:
        unary = kernels->sqrt;
        break;
    case OP_SIN:
        unary = kernels->sin;
        break;
    case OP_COS:
        unary = kernels->cos;
        break;
    case OP_LOGISTIC:
        unary = kernels->logistic;
        break;
    default:
        run_selection(operation, count, a, b, c, out);
    }
    if (binary)
        binary(count, a, b, out);
    if (unary)
        unary(count, a, out);
}

static void run_step(const Program *program, const Step *step, size_t count) {
    const Kernels *kernels = program->kernels;
    const double *a = program->blocks[step->vectors[0]];
    const double *b = step->vectors[1] == NONE ? a : program->blocks[step->vectors[1]];
    const double *c = step->vectors[2] == NONE ? a : program->blocks[step->vectors[2]];
    double *out = program->buffers[step->result];
    double scale = step->scale_sign * (step->scale == NONE ? 1 : program->numbers[step->scale]);
    /* Adding -0 changes nothing, not even the sign of a zero. */
    double shift = step->shift == NONE ? -0.0 : step->shift_sign * program->numbers[step->shift];
    switch (step->kind) {
    case STEP_MULTIPLY_ADD:
        kernels->multiply_add(count, a, b, c, out);
        break;
    case STEP_SCALE_ADD:
        kernels->scale_add(count, a, scale, b, out);
        break;
    case STEP_SCALE_SHIFT:
        kernels->scale_shift(count, a, scale, shift, out);
        break;
    case STEP_EXP_OF_PRODUCT:
        fixed_base_power(program, count, scale, a, out);
        break;
    case STEP_WHOLE_POWER:
        whole_power(kernels, count, a, (int)scale, out);
        break;
    default:
        run_operation(kernels, (Operation)step->kind, count, a, b, c, out);
    }
}

static void run_pass(const Program *program, const Pass *pass, size_t count) {
    for (int s = 0; s < pass->count; s++)
        run_step(program, &pass->steps[s], count);
}

void program_hoist(Program *program, const double *values, size_t variable_stride, size_t item_stride, Terms *terms) {
    const Graph *graph = program->graph;
    for (int t = 0; t < program->term_count; t++)
        program->blocks[program->term_nodes[t]] = program->buffers[program->term_nodes[t]];
    for (size_t start = 0; start < terms->count; start += BLOCK) {
        size_t count = smaller(BLOCK, terms->count - start);
        for (int node = 0; node < graph->count; node++) {
            if (!program->buffers[node] || !is_leaf(&graph->nodes[node]) || !is_hoisted(program, node))
                continue;
            const double *from = values + (size_t)graph->nodes[node].index * variable_stride + start * item_stride;
            program->blocks[node] = item_stride == 1 ? from : program->buffers[node];
            for (size_t i = 0; item_stride != 1 && i < count; i++)
                program->buffers[node][i] = from[i * item_stride];
        }
        run_pass(program, &program->hoist, count);
        for (int t = 0; t < program->term_count; t++)
            memcpy(terms->values + (size_t)t * terms->stride + start, program->blocks[program->term_nodes[t]],
                   count * sizeof(double));
    }
}

void program_fix(Program *program, const double *values) {
    double *numbers = program->numbers;
    for (int f = 0; f < program->fixed_count; f++) {
        int node = program->fixed_nodes[f];
        const Node *at = &program->graph->nodes[node];
        double operands[3] = {0};
        for (int k = 0; !is_leaf(at) && k < 3 && at->operands[k] != NONE; k++)
            operands[k] = numbers[at->operands[k]];
        numbers[node] =
            is_leaf(at) ? values[at->index] : operation_apply(at->operation, operands[0], operands[1], operands[2]);
    }
    program->spread_length = 0;
}

static void spread_fixed(Program *program, size_t count) {
    for (int s = 0; s < program->spread_count; s++) {
        int node = program->spread_nodes[s];
        double value = program->numbers[node], *buffer = program->buffers[node];
        for (size_t i = 0; program->graph->nodes[node].uses && i < count; i++)
            buffer[i] = value;
    }
    program->spread_length = count;
}

const Column *program_run(Program *program, const Terms *terms, size_t start, size_t count) {
    if (program->spread_length < count)
        spread_fixed(program, count);
    for (int t = 0; t < program->term_count; t++)
        program->blocks[program->term_nodes[t]] = terms->values + (size_t)t * terms->stride + start;
    run_pass(program, &program->inner, count);
    for (int r = 0; r < program->root_count; r++)
        program->columns[r] = (Column){program->blocks[program->roots[r]], is_fixed(program, program->roots[r])};
    return program->columns;
}
