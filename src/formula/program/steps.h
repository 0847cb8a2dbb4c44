/* The compiled form of a program, shared by its compiler and its runner. */
#pragma once

#include "base/memory.h"
#include "formula/program/program.h"

enum { NONE = -1, LARGEST_WHOLE_POWER = 16 };

typedef enum {
    STEP_KERNEL,
    STEP_FIXED_BASE, /* a power, which is an exponential for most values of its base */
    STEP_SCALAR,     /* an operation that has no kernel, one value at a time */
} StepKind;

typedef struct {
    StepKind kind;
    Elementwise operation;
    int result;
    int reads[3];    /* nodes, or NONE */
    bool negated[3]; /* the node is read with its sign changed */

    /* As the fixed side stands. */
    Operator *kernel;
    Operand operands[3];
    int sources[3]; /* the node whose block each operand scales and shifts; NONE for a block of ones */
} Step;

/* A node as scale × source + shift. A fixed node has the source NONE, which stands for ones. */
typedef struct {
    int source;
    double scale, shift;
} Linear;

/* The steps that find some nodes over a block. A sum or product with a fixed number is mostly no step of its own, but
 * is folded into the operands of its readers. */
typedef struct {
    bool single, prepared;
    Step *steps;
    int *linear_nodes; /* those sums and products, in order */
    int step_count, linear_count;
    bool *folded;        /* by node */
    Linear *linear;      /* by node, for the linear ones */
    void **buffers;      /* by node: where its block is written */
    const void **blocks; /* by node: where its block is read */
    const void *ones;
} Pass;

struct Program {
    const Graph *graph;
    const Kernels *kernels;
    unsigned varying;
    int root_count, term_count, fixed_count, leaf_count, single_root;
    int *roots, *term_nodes, *fixed_nodes, *leaf_nodes;
    Pass hoist, inner, single;

    double *numbers; /* by node: the value of a fixed one */
    CacheKey fixed_key;
    size_t spread_length; /* how far the blocks of the fixed roots are filled */
    Column *columns;
    Arena arena;
};

static inline bool is_fixed(const Program *program, int node) {
    return !(program->graph->nodes[node].uses & program->varying);
}

static inline bool is_hoisted(const Program *program, int node) {
    return program->graph->nodes[node].uses == program->varying;
}

static inline bool is_leaf(const Node *node) {
    return node->operation <= OP_PARAMETER;
}

/* Of a sum or product with a fixed number: the operand that varies. */
static inline int varying_operand(const Program *program, int node) {
    const int *operands = program->graph->nodes[node].operands;
    return is_fixed(program, operands[0]) ? operands[1] : operands[0];
}

/* Plans the pass that finds the `wanted` nodes from the leaves if it is the hoisting one, and else from the terms. */
void pass_compile(Program *program, Pass *pass, const int *wanted, int wanted_count);
/* Runs the steps, over at most BLOCK doubles or SINGLE_BLOCK singles. */
void pass_run(const Program *program, Pass *pass, size_t count);
