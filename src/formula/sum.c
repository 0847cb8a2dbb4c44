#include "formula/sum.h"

#include <float.h>
#include <math.h>

/* A sum is opened up this deep, so it has at most 2 ^ DEPTH terms. */
enum { DEPTH = 6, MOST_TERMS = 2 << DEPTH };

typedef struct {
    int count;
    struct {
        int node;
        double factor, size; /* the sum of the factors, and of their sizes */
    } terms[MOST_TERMS];
} Sum;

static void add_term(Sum *sum, int node, double factor) {
    int t = 0;
    while (t < sum->count && sum->terms[t].node != node)
        t++;
    sum->count += t == sum->count;
    sum->terms[t].node = node;
    sum->terms[t].factor += factor;
    sum->terms[t].size += fabs(factor);
}

static void collect(Builder *builder, int node, double factor, int depth, Sum *sum) {
    Node at = builder->nodes[node];
    int a = at.operands[0], b = at.operands[1];
    if (at.operation == OP_CONSTANT) {
        add_term(sum, builder_constant(builder, 1), factor * at.constant);
    } else if (depth > 0 && (at.operation == OP_ADD || at.operation == OP_SUBTRACT)) {
        collect(builder, a, factor, depth - 1, sum);
        collect(builder, b, at.operation == OP_ADD ? factor : -factor, depth - 1, sum);
    } else if (depth > 0 && at.operation == OP_NEGATE) {
        collect(builder, a, -factor, depth - 1, sum);
    } else if (depth > 0 && at.operation == OP_MULTIPLY && builder->nodes[a].operation == OP_CONSTANT) {
        collect(builder, b, factor * builder->nodes[a].constant, depth - 1, sum);
    } else if (depth > 0 && at.operation == OP_MULTIPLY && builder->nodes[b].operation == OP_CONSTANT) {
        collect(builder, a, factor * builder->nodes[b].constant, depth - 1, sum);
    } else if (depth > 0 && at.operation == OP_DIVIDE && builder->nodes[b].operation == OP_CONSTANT) {
        collect(builder, a, factor / builder->nodes[b].constant, depth - 1, sum);
    } else {
        add_term(sum, node, factor);
    }
}

static int combine(Builder *builder, int a, int b, double sign) {
    Sum sum = {0};
    collect(builder, a, 1, DEPTH, &sum);
    collect(builder, b, sign, DEPTH, &sum);
    int result = builder_constant(builder, 0);
    for (int t = 0; t < sum.count; t++) {
        double factor = sum.terms[t].factor;
        if (isfinite(factor) && fabs(factor) <= 2 * DBL_EPSILON * sum.terms[t].size)
            continue;
        int term = builder_binary(builder, OP_MULTIPLY, builder_constant(builder, factor), sum.terms[t].node);
        result = builder_binary(builder, OP_ADD, result, term);
    }
    return result;
}

int simplified_sum(Builder *builder, int a, int b) {
    return combine(builder, a, b, 1);
}

int simplified_difference(Builder *builder, int a, int b) {
    return combine(builder, a, b, -1);
}

int simplified_product(Builder *builder, int a, int b) {
    if (builder_is_constant(builder, a, 0))
        return a;
    return builder_is_constant(builder, b, 0) ? b : builder_binary(builder, OP_MULTIPLY, a, b);
}
