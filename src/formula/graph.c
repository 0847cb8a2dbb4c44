#include "formula/graph.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

static double logistic(double z) {
    double small = exp(-fabs(z));
    return (z >= 0 ? 1 : small) / (1 + small);
}

double log_phi(double z) {
    if (!(z < -37))
        return log(0.5 * erfc(-z * M_SQRT1_2));
    /* Mills' ratio, whose next term is under 1e-13. */
    double v = 1 / (z * z);
    return -0.5 * z * z - log(-z) - 0.5 * log(2 * M_PI) + log1p(v * (-1 + v * (3 + v * (-15 + v * 105))));
}

static double compare(Operation operation, double a, double b) {
    if (isnan(a) || isnan(b))
        return NAN;
    switch (operation) {
    case OP_LESS:
        return a < b;
    case OP_LESS_EQUAL:
        return a <= b;
    case OP_EQUAL:
        return a == b;
    case OP_NOT_EQUAL:
        return a != b;
    case OP_MIN:
        return a < b ? a : b;
    default:
        return a > b ? a : b;
    }
}

double operation_apply(Operation operation, double a, double b, double c) {
    switch (operation) {
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_POWER:
        return b == 2 ? a * a : pow(a, b);
    case OP_NEGATE:
        return -a;
    case OP_LESS:
    case OP_LESS_EQUAL:
    case OP_EQUAL:
    case OP_NOT_EQUAL:
    case OP_MIN:
    case OP_MAX:
        return compare(operation, a, b);
    case OP_IF:
        if (isnan(a))
            return NAN;
        return a != 0 ? b : c;
    case OP_EXP:
        return exp(a);
    case OP_LOG:
        return log(a);
    case OP_LOG1P:
        return log1p(a);
    case OP_LOG10:
        return log10(a);
    case OP_SQRT:
        return sqrt(a);
    case OP_ABS:
        return fabs(a);
    case OP_SIGN:
        return isnan(a) ? NAN : (double)((a > 0) - (a < 0));
    case OP_SIN:
        return sin(a);
    case OP_COS:
        return cos(a);
    case OP_TANH:
        return tanh(a);
    case OP_LOGISTIC:
        return logistic(a);
    case OP_PHI:
        return 0.5 * erfc(-a * M_SQRT1_2);
    case OP_EXPM1:
        return expm1(a);
    case OP_LOG_PHI:
        return log_phi(a);
    default:
        return NAN;
    }
}

/* With no `parameters`, each counts as 0. */
static inline double evaluate_node(const Node *node, const double *inputs, const double *parameters,
                                   const double *values) {
    const int *operands = node->operands;
    if (node->operation == OP_CONSTANT)
        return node->constant;
    if (node->operation == OP_INPUT)
        return inputs[node->index];
    if (node->operation == OP_PARAMETER)
        return parameters ? parameters[node->index] : 0;
    return operation_apply(node->operation, values[operands[0]], operands[1] < 0 ? 0 : values[operands[1]],
                           operands[2] < 0 ? 0 : values[operands[2]]);
}

static void evaluate(const Node *nodes, int count, const double *inputs, const double *parameters, double *values) {
    for (int i = 0; i < count; i++)
        values[i] = evaluate_node(&nodes[i], inputs, parameters, values);
}

void graph_evaluate(const Graph *graph, const double *inputs, const double *parameters, double *values) {
    evaluate(graph->nodes, graph->count, inputs, parameters, values);
}

void graph_evaluate_nodes(const Graph *graph, const int *nodes, int count, const double *inputs,
                          const double *parameters, double *values) {
    for (int i = 0; i < count; i++)
        values[nodes[i]] = evaluate_node(&graph->nodes[nodes[i]], inputs, parameters, values);
}

bool *graph_needed(const Graph *graph, const int *roots, int root_count) {
    bool *needed = NEW(bool, (size_t)graph->count);
    for (int k = 0; k < root_count; k++)
        needed[roots[k]] = true;
    for (int node = graph->count; node-- > 0;)
        for (int k = 0; needed[node] && k < 3 && graph->nodes[node].operands[k] >= 0; k++)
            needed[graph->nodes[node].operands[k]] = true;
    return needed;
}

static bool uses_parameters(const Graph *graph, int node) {
    return (graph->nodes[node].uses & USES_PARAMETERS) != 0;
}

static bool keeps_affine(const Graph *graph, const Node *node, const bool *affine) {
    const int *operands = node->operands;
    switch (node->operation) {
    case OP_PARAMETER:
        return true;
    case OP_NEGATE:
        return affine[operands[0]];
    case OP_ADD:
    case OP_SUBTRACT:
        return affine[operands[0]] && affine[operands[1]];
    case OP_MULTIPLY:
        return (affine[operands[0]] && !uses_parameters(graph, operands[1])) ||
               (affine[operands[1]] && !uses_parameters(graph, operands[0]));
    case OP_DIVIDE:
        return affine[operands[0]] && !uses_parameters(graph, operands[1]);
    case OP_IF:
        return !uses_parameters(graph, operands[0]) && affine[operands[1]] && affine[operands[2]];
    default:
        return false;
    }
}

bool graph_is_affine(const Graph *graph, int node) {
    bool *affine = NEW(bool, (size_t)node + 1);
    for (int i = 0; i <= node; i++)
        affine[i] = !uses_parameters(graph, i) || keeps_affine(graph, &graph->nodes[i], affine);
    bool result = affine[node];
    deallocate(affine);
    return result;
}

/* Hands the factor by which a node enters the result down to its operands. */
static void pass_factor(const Node *node, double factor, const double *values, double *factors) {
    const int *operands = node->operands;
    switch (node->operation) {
    case OP_NEGATE:
        factors[operands[0]] -= factor;
        break;
    case OP_ADD:
    case OP_SUBTRACT:
        factors[operands[0]] += factor;
        factors[operands[1]] += node->operation == OP_ADD ? factor : -factor;
        break;
    case OP_MULTIPLY:
        factors[operands[0]] += factor * values[operands[1]];
        factors[operands[1]] += factor * values[operands[0]];
        break;
    case OP_DIVIDE:
        factors[operands[0]] += factor / values[operands[1]];
        break;
    case OP_IF:
        factors[operands[values[operands[0]] != 0 ? 1 : 2]] += factor;
        break;
    default:
        break;
    }
}

double graph_affine_terms(const Graph *graph, int node, const double *inputs, int parameter_count, double *slopes,
                          double *scratch) {
    double *values = scratch, *factors = scratch + graph->count;
    evaluate(graph->nodes, node + 1, inputs, NULL, values);
    memset(factors, 0, (size_t)node * sizeof *factors);
    factors[node] = 1;
    for (int k = 0; k < parameter_count; k++)
        slopes[k] = 0;
    for (int i = node; i >= 0; i--) {
        /* A factor of 0 marks a branch that is not taken, which may hold NaN. */
        if (factors[i] == 0 || !uses_parameters(graph, i))
            continue;
        if (graph->nodes[i].operation == OP_PARAMETER)
            slopes[graph->nodes[i].index] += factors[i];
        else
            pass_factor(&graph->nodes[i], factors[i], values, factors);
    }
    return values[node];
}
