/* The compiled form of a program, shared by its compiler and its runner. */
#pragma once

#include "base/memory.h"
#include "formula/program/program.h"

/* Steps beyond the graph's own operations. The first two fuse a product into the sum that alone uses it. */
enum { STEP_MULTIPLY_ADD = OP_COUNT, STEP_SCALE_ADD, STEP_SCALE_SHIFT, STEP_EXP_OF_PRODUCT, STEP_WHOLE_POWER };
enum { NONE = -1, LARGEST_WHOLE_POWER = 16 };

typedef struct {
    int kind, result;
    int vectors[3];   /* nodes that are read as blocks */
    int scale, shift; /* fixed nodes that are read as numbers */
    double scale_sign, shift_sign;
} Step;

typedef struct {
    Step *steps;
    int count;
} Pass;

struct Program {
    const Graph *graph;
    const Kernels *kernels;
    unsigned varying;
    int root_count, term_count, fixed_count, spread_count;
    int *roots;
    int *term_nodes, *fixed_nodes;
    int *spread_nodes; /* fixed nodes that some step or root reads as a block */
    size_t spread_length;
    Pass hoist, inner;

    double *numbers;       /* by node: the value of a fixed one */
    double **buffers;      /* by node: where its block is written */
    const double **blocks; /* by node: where its block is read */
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
