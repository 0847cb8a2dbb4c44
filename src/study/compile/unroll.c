#include "study/compile/unroll.h"

#include <math.h>

#include "formula/rewrite.h"
#include "study/candidates.h"

enum { MOST_OPERATIONS = 1000000, NODE_COST = 160 /* bytes, with the builder's index */ };

const Domain *domain_of(Loader *loader, const Condition *condition) {
    Work work = {"domain", condition->target, condition->candidate_space, condition->candidate_count};
    const Domain *known = recall(loader, work);
    if (known)
        return known;
    size_t count = candidates_count(condition);
    if (count > MAX_ROWS) {
        fail_at(loader->error, condition->place, "there are more candidates than the limit of 1,000,000");
        return NULL;
    }
    if (!spend(loader, count, (size_t)condition->target->dimension * sizeof(double), condition->place))
        return NULL;
    Domain *domain = ARENA_NEW(&loader->scratch, Domain, 1);
    *domain = (Domain){candidates_build(condition, &loader->scratch),
                       target_average_rule(condition->target, &loader->scratch)};
    return remember(loader, work, domain);
}

/* The two arguments of a call, ready to be built again at any point. */
typedef struct {
    Builder *builder;
    Graph graph;
    int roots[2];
    int leaves[LEAF_COUNT];
    int *copies;
    const bool *kept;
} CallOperands;

typedef struct {
    int value, second;
} NodePair;

static NodePair arguments_at(CallOperands *arguments, const Points *points, size_t row) {
    for (int i = 0; i < points->dimension; i++)
        if (!arguments->kept || !arguments->kept[i])
            arguments->leaves[i] = builder_constant(arguments->builder, points_row(points, row)[i]);
    graph_copy(&arguments->graph, arguments->leaves, arguments->builder, arguments->copies);
    return (NodePair){arguments->copies[arguments->roots[0]], arguments->copies[arguments->roots[1]]};
}

static int unroll_at(CallOperands *arguments, const Points *candidates) {
    int result = builder_constant(arguments->builder, NAN);
    for (size_t c = candidates->count; c-- > 0;) {
        NodePair here = arguments_at(arguments, candidates, c);
        result = builder_apply(arguments->builder, OP_IF, here.second, here.value, result);
    }
    return result;
}

/* A score must win by more than rounding, so that a tie goes to the first. */
static int unroll_best(CallOperands *arguments, const Points *candidates) {
    Builder *builder = arguments->builder;
    int more = builder_constant(builder, 1 + 1e-11), less = builder_constant(builder, 1 - 1e-11);
    NodePair best = arguments_at(arguments, candidates, 0);
    for (size_t c = 1; c < candidates->count; c++) {
        NodePair here = arguments_at(arguments, candidates, c);
        int raised = builder_binary(builder, OP_MULTIPLY, best.second, more);
        int to_beat = builder_binary(builder, OP_MAX, raised, builder_binary(builder, OP_MULTIPLY, best.second, less));
        int wins = builder_binary(builder, OP_LESS, to_beat, here.second);
        best.value = builder_apply(builder, OP_IF, wins, here.value, best.value);
        best.second = builder_binary(builder, OP_MAX, best.second, here.second);
    }
    return best.value;
}

static int unroll_average(CallOperands *arguments, const Rule *target) {
    Builder *builder = arguments->builder;
    int sum = builder_constant(builder, 0);
    for (size_t row = 0; row < target->points.count; row++) {
        if (target->weights[row] == 0)
            continue;
        int value = arguments_at(arguments, &target->points, row).value;
        int term = builder_binary(builder, OP_MULTIPLY, builder_constant(builder, target->weights[row]), value);
        sum = builder_binary(builder, OP_ADD, sum, term);
    }
    return sum;
}

/* Such a call would need a value of its own at each point. */
static bool reads_call_at_input(const Block *block, const Graph *graph) {
    for (const Node *node = graph->nodes; node < graph->nodes + graph->count; node++)
        if (node->operation == OP_INPUT && block->varying_leaves[node->index] && node->index >= FIRST_CALL_LEAF)
            return true;
    return false;
}

static int unroll_arguments(Block *block, Source call, CallOperands *arguments, const Domain *domain) {
    const Callee *callee = formula_callee(call.formula, call.term);
    size_t points = callee->query == QUERY_AVERAGE ? domain->target.points.count : domain->candidates.count;
    size_t operations = points * (size_t)arguments->graph.count;
    if (reads_call_at_input(block, &arguments->graph))
        return block_refuse(block, call.formula,
                            "%s() of the model's or truth's lines cannot hold here(), rank(), random() or another "
                            "function whose value depends on the input",
                            callee->name);
    if (operations > MOST_OPERATIONS)
        return block_refuse(block, call.formula,
                            "%s() over %zu points takes more operations than the limit of 1,000,000", callee->name,
                            points);
    if (!spend(block->loader, operations + (size_t)builder_graph(arguments->builder).count / 16, NODE_COST,
               call.formula->place))
        return -1;
    if (callee->query == QUERY_AT)
        return unroll_at(arguments, &domain->candidates);
    if (callee->query == QUERY_BEST)
        return unroll_best(arguments, &domain->candidates);
    return unroll_average(arguments, &domain->target);
}

int unroll(Block *block, Source call, int value, int second, const Domain *domain, const bool *kept) {
    Arena arena = {0};
    CallOperands arguments = {&block->scope.builder, .roots = {value, second < 0 ? value : second}, .kept = kept};
    arguments.graph = builder_extract(arguments.builder, arguments.roots, 2, &arena);
    arguments.copies = ARENA_NEW(&arena, int, (size_t)arguments.graph.count);
    for (const Node *node = arguments.graph.nodes; node < arguments.graph.nodes + arguments.graph.count; node++)
        if (node->operation == OP_INPUT)
            arguments.leaves[node->index] = block_leaf(block, node->index);
    int result = unroll_arguments(block, call, &arguments, domain);
    arena_free(&arena);
    return result;
}
