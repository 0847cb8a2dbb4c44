/* Makes a graph node by node, folding constants and sharing equal subexpressions. */
#pragma once

#include "base/index.h"
#include "base/memory.h"
#include "formula/graph.h"

/* Starts zeroed. */
typedef struct {
    Node *nodes;
    size_t capacity;
    Index known;
} Builder;

/* Each returns a node's number. */
int builder_constant(Builder *builder, double value);
/* `operation` is OP_INPUT or OP_PARAMETER. */
int builder_variable(Builder *builder, Operation operation, int index);
/* Operands that the operation does not take are -1. */
int builder_apply(Builder *builder, Operation operation, int a, int b, int c);

static inline int builder_unary(Builder *builder, Operation operation, int a) {
    return builder_apply(builder, operation, a, -1, -1);
}

static inline int builder_binary(Builder *builder, Operation operation, int a, int b) {
    return builder_apply(builder, operation, a, b, -1);
}

static inline bool builder_is_constant(const Builder *builder, int node, double value) {
    return builder->nodes[node].operation == OP_CONSTANT && builder->nodes[node].constant == value;
}

/* The graph of what the roots need, and no more. Gives the roots their numbers in it. */
Graph builder_extract(const Builder *builder, int *roots, size_t root_count, Arena *arena);
void builder_free(Builder *builder);
