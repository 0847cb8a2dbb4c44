#include "formula/rewrite.h"

void graph_copy(const Graph *graph, const int *inputs, Builder *builder, int *copies) {
    for (int i = 0; i < graph->count; i++) {
        const Node *node = &graph->nodes[i];
        int operands[3] = {-1, -1, -1};
        for (int k = 0; k < 3 && node->operands[k] >= 0; k++)
            operands[k] = copies[node->operands[k]];
        if (node->operation == OP_CONSTANT)
            copies[i] = builder_constant(builder, node->constant);
        else if (node->operation == OP_INPUT)
            copies[i] = inputs ? inputs[node->index] : builder_variable(builder, OP_INPUT, node->index);
        else if (node->operation == OP_PARAMETER)
            copies[i] = builder_variable(builder, OP_PARAMETER, node->index);
        else
            copies[i] = builder_apply(builder, node->operation, operands[0], operands[1], operands[2]);
    }
}

void graph_mark_users(const Graph *graph, bool *marked) {
    for (int i = 0; i < graph->count; i++)
        for (int k = 0; k < 3 && graph->nodes[i].operands[k] >= 0; k++)
            marked[i] = marked[i] || marked[graph->nodes[i].operands[k]];
}
