#include "study/designs/integrand.h"

#include "formula/builder.h"

static bool *nodes_needed(const Graph *graph, int root) {
    bool *needed = NEW(bool, (size_t)root + 1);
    needed[root] = true;
    for (int i = root; i >= 0; i--) {
        const Node *node = &graph->nodes[i];
        for (int k = 0; needed[i] && node->uses & USES_PARAMETERS && k < 3 && node->operands[k] >= 0; k++)
            needed[node->operands[k]] = true;
    }
    return needed;
}

int *integrand_split(const Graph *graph, int root, Arena *arena, Integrand *integrand) {
    Builder builder = {0};
    bool *needed = nodes_needed(graph, root);
    int *copies = NEW(int, (size_t)root + 1), *arguments = NULL, count = 0;
    size_t capacity = 0;
    for (int i = 0; i <= root; i++) {
        const Node *node = &graph->nodes[i];
        const int *operands = node->operands;
        if (!needed[i])
            continue;
        if (node->operation == OP_CONSTANT) {
            copies[i] = builder_constant(&builder, node->constant);
        } else if (node->operation == OP_PARAMETER) {
            copies[i] = builder_variable(&builder, OP_PARAMETER, node->index);
        } else if (node->uses & USES_PARAMETERS) {
            copies[i] =
                builder_apply(&builder, node->operation, copies[operands[0]],
                              operands[1] < 0 ? -1 : copies[operands[1]], operands[2] < 0 ? -1 : copies[operands[2]]);
        } else {
            arguments = reserve(arguments, &capacity, (size_t)count + 1, sizeof *arguments);
            arguments[count] = i;
            copies[i] = builder_variable(&builder, OP_INPUT, count++);
        }
    }
    *integrand = (Integrand){.root = copies[root], .argument_count = count, .quantity = -1};
    integrand->graph = builder_extract(&builder, &integrand->root, 1, arena);
    integrand->arguments = arguments ? arena_adopt(arena, arguments) : NULL;
    builder_free(&builder);
    deallocate(copies);
    deallocate(needed);
    return arguments;
}
