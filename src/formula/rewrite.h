/* Walks over whole graphs. */
#pragma once

#include "formula/builder.h"

/* Builds a graph again with other nodes for its leaves: inputs[i] for input i, and likewise the parameters, which stay
 * as they are if `parameters` is NULL. Fills copies[node] for every node. */
void graph_copy(const Graph *graph, const int *inputs, const int *parameters, Builder *builder, int *copies);

/* Marks every node that has a marked operand, however far below. */
void graph_mark_users(const Graph *graph, bool *marked);

/* What a builder holds so far. It lasts until the builder next grows. */
static inline Graph builder_graph(const Builder *builder) {
    return (Graph){builder->nodes, (int)builder->known.count};
}
