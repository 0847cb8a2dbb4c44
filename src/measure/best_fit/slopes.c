#include "measure/best_fit/slopes.h"

#include <math.h>
#include <stdlib.h>

#include "formula/builder.h"
#include "formula/chance.h"
#include "formula/rewrite.h"

/* Stands for a derivative that is 0 everywhere, and for an operand that is not there. */
enum { NOTHING = -1 };

static int plus(Builder *builder, int a, int b) {
    if (a == NOTHING)
        return b;
    return b == NOTHING ? a : builder_binary(builder, OP_ADD, a, b);
}

static int times(Builder *builder, int slope, int factor) {
    if (slope == NOTHING)
        return NOTHING;
    return builder_is_constant(builder, slope, 1) ? factor : builder_binary(builder, OP_MULTIPLY, slope, factor);
}

static int minus(Builder *builder, int a, int b) {
    return plus(builder, a, times(builder, b, builder_constant(builder, -1)));
}

static int over(Builder *builder, int slope, int divisor) {
    return slope == NOTHING ? NOTHING : builder_binary(builder, OP_DIVIDE, slope, divisor);
}

static int choose(Builder *builder, int condition, int a, int b) {
    if (a == NOTHING && b == NOTHING)
        return NOTHING;
    int zero = builder_constant(builder, 0);
    return builder_apply(builder, OP_IF, condition, a == NOTHING ? zero : a, b == NOTHING ? zero : b);
}

static int log_normal_density(Builder *builder, int z) {
    int exponent = times(builder, times(builder, z, z), builder_constant(builder, -0.5));
    return plus(builder, exponent, builder_constant(builder, -0.5 * log(2 * M_PI)));
}

/* The derivative of `result`, a function of the one operand `a`, by that operand. */
static int unary_slope(Builder *builder, Operation operation, int result, int a) {
    int one = builder_constant(builder, 1);
    switch (operation) {
    case OP_NEGATE:
        return builder_constant(builder, -1);
    case OP_EXP:
        return result;
    case OP_EXPM1:
        return builder_unary(builder, OP_EXP, a);
    case OP_LOG:
        return over(builder, one, a);
    case OP_LOG1P:
        return over(builder, one, plus(builder, one, a));
    case OP_LOG10:
        return over(builder, builder_constant(builder, M_LOG10E), a);
    case OP_SQRT:
        return over(builder, builder_constant(builder, 0.5), result);
    case OP_ABS:
        return builder_unary(builder, OP_SIGN, a);
    case OP_SIN:
        return builder_unary(builder, OP_COS, a);
    case OP_COS:
        return builder_unary(builder, OP_NEGATE, builder_unary(builder, OP_SIN, a));
    case OP_TANH:
        return minus(builder, one, times(builder, result, result));
    case OP_LOGISTIC:
        return times(builder, result, builder_unary(builder, OP_LOGISTIC, builder_unary(builder, OP_NEGATE, a)));
    case OP_PHI:
        return builder_unary(builder, OP_EXP, log_normal_density(builder, a));
    case OP_LOG_PHI:
        return builder_unary(builder, OP_EXP, minus(builder, log_normal_density(builder, a), result));
    default:
        return builder_constant(builder, 0);
    }
}

/* Where the base is 0 the power stands still as the exponent moves, although the logarithm is infinite. */
static int power_slope(Builder *builder, int result, int base, int exponent, int base_slope, int exponent_slope) {
    int one = builder_constant(builder, 1);
    int lowered = builder_is_constant(builder, exponent, 2)
                      ? base
                      : builder_binary(builder, OP_POWER, base, minus(builder, exponent, one));
    int positive = builder_binary(builder, OP_LESS, builder_constant(builder, 0), base);
    int logarithm = builder_unary(builder, OP_LOG, choose(builder, positive, base, one));
    return plus(builder, times(builder, base_slope, times(builder, exponent, lowered)),
                times(builder, exponent_slope, times(builder, result, logarithm)));
}

static bool is_step(Operation operation) {
    return operation == OP_LESS || operation == OP_LESS_EQUAL || operation == OP_EQUAL || operation == OP_NOT_EQUAL ||
           operation == OP_SIGN;
}

/* `values` and `slopes` are the builder's nodes for the operands and their derivatives. */
static int chain(Builder *builder, Operation operation, int result, const int *values, const int *slopes) {
    int a = values[0], b = values[1];
    switch (operation) {
    case OP_ADD:
        return plus(builder, slopes[0], slopes[1]);
    case OP_SUBTRACT:
        return minus(builder, slopes[0], slopes[1]);
    case OP_MULTIPLY:
        return plus(builder, times(builder, slopes[0], b), times(builder, slopes[1], a));
    case OP_DIVIDE:
        return over(builder, minus(builder, slopes[0], times(builder, slopes[1], result)), b);
    case OP_POWER:
        return power_slope(builder, result, a, b, slopes[0], slopes[1]);
    case OP_IF:
        return choose(builder, a, slopes[1], slopes[2]);
    case OP_MIN:
        return choose(builder, builder_binary(builder, OP_LESS, a, b), slopes[0], slopes[1]);
    case OP_MAX:
        return choose(builder, builder_binary(builder, OP_LESS, b, a), slopes[0], slopes[1]);
    default:
        return is_step(operation) ? NOTHING : times(builder, slopes[0], unary_slope(builder, operation, result, a));
    }
}

static void operands_in(const int *numbers, const Node *node, int *operands) {
    for (int k = 0; k < 3; k++)
        operands[k] = node->operands[k] < 0 ? NOTHING : numbers[node->operands[k]];
}

static void differentiate(Builder *builder, const Graph *graph, const int *copies, int parameter, int *slopes) {
    for (int n = 0; n < graph->count; n++) {
        const Node *node = &graph->nodes[n];
        slopes[n] =
            node->operation == OP_PARAMETER && node->index == parameter ? builder_constant(builder, 1) : NOTHING;
        if (node->operation <= OP_PARAMETER)
            continue;
        int values[3], operand_slopes[3];
        operands_in(copies, node, values);
        operands_in(slopes, node, operand_slopes);
        if (operand_slopes[0] != NOTHING || operand_slopes[1] != NOTHING || operand_slopes[2] != NOTHING)
            slopes[n] = chain(builder, node->operation, copies[n], values, operand_slopes);
    }
}

static void find_roughness(const Process *process, Derivatives *derivatives) {
    enum { REACHED = 1, THROUGH_JUMP = 2 };
    const Graph *graph = &process->graph;
    unsigned *marks = NEW(unsigned, graph->count);
    /* As written: a rewritten chance has switches between forms that agree. */
    const int *written = process->arguments + process->argument_count;
    for (int a = 0; a < process->written_count; a++)
        marks[written[a]] |= REACHED | (process->family->counts_trials && a == 0 ? THROUGH_JUMP : 0);
    for (int n = graph->count - 1; n >= 0; n--) {
        const Node *node = &graph->nodes[n];
        Operation operation = node->operation;
        if (!marks[n] || !(node->uses & USES_PARAMETERS))
            continue;
        if (operation == OP_PARAMETER && (marks[n] & THROUGH_JUMP))
            derivatives->jumps[node->index] = derivatives->rough = true;
        derivatives->rough |= operation == OP_ABS || operation == OP_MIN || operation == OP_MAX;
        for (int k = 0; k < 3 && node->operands[k] >= 0; k++)
            marks[node->operands[k]] |=
                marks[n] | (is_step(operation) || (operation == OP_IF && k == 0) ? THROUGH_JUMP : 0);
    }
    deallocate(marks);
}

Derivatives derivatives_make(const Process *process, Arena *arena) {
    size_t most_slopes = (size_t)process->argument_count * (size_t)process->parameter_count;
    Derivatives derivatives = {
        .roots = ARENA_NEW(arena, int, process->argument_count + 1 + most_slopes),
        .slopes = ARENA_NEW(arena, Slope, most_slopes),
    };
    Builder builder = {0};
    int *copies = NEW(int, process->graph.count), *slopes = NEW(int, process->graph.count), *root = derivatives.roots;
    graph_copy(&process->graph, NULL, &builder, copies);
    for (int a = 0; a < process->argument_count; a++)
        *root++ = copies[process->arguments[a]];
    if (process->family->by_log_odds)
        *root++ = chance_complement(&builder, copies[process->arguments[process->argument_count - 1]]);
    derivatives.value_count = (int)(root - derivatives.roots);

    for (int p = 0; p < process->parameter_count; p++) {
        differentiate(&builder, &process->graph, copies, p, slopes);
        for (int a = 0; a < process->argument_count; a++) {
            if (slopes[process->arguments[a]] == NOTHING)
                continue;
            *root++ = slopes[process->arguments[a]];
            derivatives.slopes[derivatives.slope_count++] = (Slope){a, p};
        }
    }
    derivatives.graph = builder_extract(&builder, derivatives.roots, (size_t)(root - derivatives.roots), arena);
    builder_free(&builder);
    deallocate(copies);
    deallocate(slopes);
    find_roughness(process, &derivatives);
    return derivatives;
}
