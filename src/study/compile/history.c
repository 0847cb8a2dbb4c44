#include "study/compile/history.h"

#include "formula/rewrite.h"

int history_step(Block *block, Source source) {
    for (int k = 0; k < block->call_count; k++)
        if (block->calls[k].query == QUERY_STEP && block->calls[k].per_track == block->per_track)
            return block_leaf(block, FIRST_CALL_LEAF + k);
    return block_add_call(block, (Call){QUERY_STEP, .value = -1, .second = -1}, source, false);
}

static bool reads_y(const Block *block, int node) {
    if (!(block_uses(block, node) & USES_INPUTS))
        return false;
    Graph graph = builder_graph(&block->scope.builder);
    bool *reading = nodes_reading(&graph, (const bool[LEAF_COUNT]){[Y_LEAF] = true}), found = reading[node];
    deallocate(reading);
    return found;
}

int history_compile(Block *block, Source call) {
    Query query = formula_callee(call.formula, call.term)->query;
    if (query == QUERY_STATE && call.term != call.formula->root)
        return block_refuse(block, call.formula, "state() must be the whole of a line; give it a name of its own");
    int start = query == QUERY_TOTAL || query == QUERY_HERE
                    ? builder_constant(&block->scope.builder, 0)
                    : block_compile_argument(block, call, query == QUERY_STATE ? 0 : 1);
    if (start < 0)
        return -1;
    if (reads_y(block, start))
        return block_refuse(block, call.formula, "the value to start from cannot use y, since no trial has been made");
    if (block_varies(block, start))
        return block_refuse(block, call.formula, "the value to start from cannot depend on an input");
    return block_add_call(block, (Call){query, .value = -1, .second = start}, call, query == QUERY_HERE);
}

/* What a call holds after a trial at which its formula was `value`. */
static int carried(Block *block, int number, int value) {
    Builder *builder = &block->scope.builder;
    Query query = block->calls[number].query;
    int before = block_leaf(block, FIRST_CALL_LEAF + number);
    if (query == QUERY_TOTAL)
        return builder_binary(builder, OP_ADD, before, value);
    if (query != QUERY_HIGHEST)
        return value;
    int step = history_step(block, block->sources[number]);
    if (step < 0)
        return -1;
    int first = builder_binary(builder, OP_EQUAL, step, builder_constant(builder, 1));
    return builder_apply(builder, OP_IF, first, value, builder_binary(builder, OP_MAX, before, value));
}

bool history_finish(Block *block) {
    for (int k = 0; k < block->call_count; k++) {
        Call *call = &block->calls[k];
        if (call->query > QUERY_HERE)
            continue;
        block->per_track = call->per_track;
        int value = block_compile_argument(block, block->sources[k], call->query == QUERY_STATE ? 1 : 0);
        if (value < 0 || (call->value = carried(block, k, value)) < 0)
            return false;
        if (call->query != QUERY_HERE)
            call->query = QUERY_STATE;
    }
    return true;
}
