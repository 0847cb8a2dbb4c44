/* The formulas of one truth or model, as a graph of operations. Named definitions are inlined, equal subexpressions
 * share a node, constants are folded, and an operand always stands before its user. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    OP_CONSTANT,
    OP_INPUT,
    OP_PARAMETER,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_POWER,
    OP_NEGATE,
    OP_LESS, /* comparisons give 1 or 0, or NaN if either side is NaN; > and >= swap their operands */
    OP_LESS_EQUAL,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_IF, /* NaN if the condition is; the branch not taken may be NaN */
    OP_EXP,
    OP_LOG,
    OP_LOG1P,
    OP_LOG10,
    OP_SQRT,
    OP_ABS,
    OP_SIGN,
    OP_MIN, /* NaN if either side is, as for OP_MAX */
    OP_MAX,
    OP_SIN,
    OP_COS,
    OP_TANH,
    OP_LOGISTIC,
    OP_PHI,
    OP_EXPM1, /* this and the next are not written in studies: they keep the tails of a chance */
    OP_LOG_PHI,
    OP_COUNT,
} Operation;

enum { USES_INPUTS = 1, USES_PARAMETERS = 2 };

typedef struct {
    Operation operation;
    int operands[3]; /* node numbers; -1 where there is none */
    int index;       /* which input or parameter */
    double constant;
    unsigned uses; /* USES_ flags of everything below; 0 only for OP_CONSTANT */
} Node;

typedef struct {
    const Node *nodes;
    int count;
} Graph;

/* The meaning of every operation that has operands. */
double operation_apply(Operation operation, double a, double b, double c);

/* log Φ(z), however far z is below 0. */
double log_phi(double z);

/* Fills values[node] for every node. */
void graph_evaluate(const Graph *graph, const double *inputs, const double *parameters, double *values);
/* The same for some nodes, in rising order, which include their own operands. */
void graph_evaluate_nodes(const Graph *graph, const int *nodes, int count, const double *inputs,
                          const double *parameters, double *values);

/* For each node, whether it is a root or is needed for one. Release with deallocate. */
bool *graph_needed(const Graph *graph, const int *roots, int root_count);

/* Is this node offset(x) + Σ slope_k(x) × parameter_k? */
bool graph_is_affine(const Graph *graph, int node);

/* The offset (returned) and slopes of an affine node at one input, free of cancellation.
 * `scratch` holds 2 × graph->count values. */
double graph_affine_terms(const Graph *graph, int node, const double *inputs, int parameter_count, double *slopes,
                          double *scratch);
