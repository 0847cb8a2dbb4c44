/* Walks over whole graphs. */
#pragma once

#include "formula/builder.h"

/* Builds a graph again, with the node inputs[i] for input i unless `inputs` is NULL. Fills copies[node] for every node.
 */
void graph_copy(const Graph *graph, const int *inputs, Builder *builder, int *copies);

/* Marks every node that has a marked operand, however far below. */
void graph_mark_users(const Graph *graph, bool *marked);

/* What a builder holds so far. It lasts until the builder next grows. */
static inline Graph builder_graph(const Builder *builder) {
    return (Graph){builder->nodes, (int)builder->known.count};
}
