#include "formula/builder.h"

#include <math.h>
#include <string.h>

static int share(Builder *builder, Node node) {
    /* A Node has padding, so it cannot be its own key. */
    int key[7] = {(int)node.operation, node.operands[0], node.operands[1], node.operands[2], node.index};
    memcpy(&key[5], &node.constant, sizeof node.constant);
    size_t number = index_add(&builder->known, key, sizeof key);
    builder->nodes = reserve(builder->nodes, &builder->capacity, number + 1, sizeof node);
    builder->nodes[number] = node;
    return (int)number;
}

int builder_constant(Builder *builder, double value) {
    return share(builder, (Node){.operation = OP_CONSTANT, .operands = {-1, -1, -1}, .constant = value});
}

int builder_variable(Builder *builder, Operation operation, int index) {
    unsigned uses = operation == OP_INPUT ? USES_INPUTS : USES_PARAMETERS;
    return share(builder, (Node){.operation = operation, .operands = {-1, -1, -1}, .index = index, .uses = uses});
}

/* The other operand, if one is the identity of a commutative operation; else -1. */
static int beside_identity(const Builder *builder, int a, int b, double identity) {
    if (builder_is_constant(builder, b, identity))
        return a;
    return builder_is_constant(builder, a, identity) ? b : -1;
}

/* The operand that the operation would leave as it is, or -1. There is no rule for 0 × a, since a may be NaN. */
static int unchanged_operand(const Builder *builder, Operation operation, int a, int b, int c) {
    switch (operation) {
    case OP_ADD:
        return beside_identity(builder, a, b, 0);
    case OP_SUBTRACT:
        return builder_is_constant(builder, b, 0) ? a : -1;
    case OP_MULTIPLY:
        return beside_identity(builder, a, b, 1);
    case OP_DIVIDE:
    case OP_POWER:
        return builder_is_constant(builder, b, 1) ? a : -1;
    case OP_NEGATE:
        return builder->nodes[a].operation == OP_NEGATE ? builder->nodes[a].operands[0] : -1;
    case OP_IF:
        if (builder->nodes[a].uses != 0)
            return -1;
        if (isnan(builder->nodes[a].constant))
            return a;
        return builder->nodes[a].constant != 0 ? b : c;
    default:
        return -1;
    }
}

int builder_apply(Builder *builder, Operation operation, int a, int b, int c) {
    bool swap = (operation == OP_ADD || operation == OP_MULTIPLY) && b < a;
    Node node = {.operation = operation, .operands = {swap ? b : a, swap ? a : b, c}};
    double values[3] = {0};
    for (int i = 0; i < 3 && node.operands[i] >= 0; i++) {
        node.uses |= builder->nodes[node.operands[i]].uses;
        values[i] = builder->nodes[node.operands[i]].constant;
    }
    if (node.uses == 0)
        return builder_constant(builder, operation_apply(operation, values[0], values[1], values[2]));
    int unchanged = unchanged_operand(builder, operation, a, b, c);
    return unchanged >= 0 ? unchanged : share(builder, node);
}

Graph builder_extract(const Builder *builder, int *roots, size_t root_count, Arena *arena) {
    size_t count = builder->known.count, kept = 0;
    bool *needed = graph_needed(&(Graph){builder->nodes, (int)count}, roots, (int)root_count);
    for (size_t i = 0; i < count; i++)
        kept += needed[i];
    int *numbers = NEW(int, count);
    Node *nodes = ARENA_NEW(arena, Node, kept);
    Graph graph = {nodes, 0};
    for (size_t i = 0; i < count; i++) {
        if (!needed[i])
            continue;
        Node *node = &nodes[graph.count];
        *node = builder->nodes[i];
        for (int k = 0; k < 3 && node->operands[k] >= 0; k++)
            node->operands[k] = numbers[node->operands[k]];
        numbers[i] = graph.count++;
    }
    for (size_t i = 0; i < root_count; i++)
        roots[i] = numbers[roots[i]];
    deallocate(needed);
    deallocate(numbers);
    return graph;
}

void builder_free(Builder *builder) {
    deallocate(builder->nodes);
    index_free(&builder->known);
    *builder = (Builder){0};
}
