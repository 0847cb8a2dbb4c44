#include "study/compile/block.h"

#include <stdarg.h>
#include <stdio.h>

#include "formula/rewrite.h"

void block_start(Block *block, Loader *loader, const InputNames *inputs, SpecialTerm *special) {
    *block = (Block){.scope.special = special, .loader = loader, .inputs = inputs};
    for (int i = 0; i < MAX_INPUTS; i++)
        block->varying_leaves[i] = (size_t)i + inputs->response_count < inputs->names.count;
}

int block_refuse(Block *block, const Formula *formula, const char *cause, ...) {
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, cause);
    (void)vsnprintf(text, sizeof text, cause, arguments);
    va_end(arguments);
    fail_at(block->loader->error, formula->place, "in '%s': %s", excerpt(formula->text).text, text);
    return -1;
}

int block_add_call(Block *block, Call call, Source source, bool varies) {
    if (block->call_count == MAX_CALLS)
        return block_refuse(block, source.formula,
                            "there are more states, history functions and posterior functions than the limit of %d",
                            MAX_CALLS);
    call.per_track = block->per_track;
    block->calls[block->call_count] = call;
    block->sources[block->call_count] = source;
    block->varying_leaves[FIRST_CALL_LEAF + block->call_count] = varies;
    return block_leaf(block, FIRST_CALL_LEAF + block->call_count++);
}

int block_response(Block *block, Source source) {
    const InputNames *inputs = block->inputs;
    if (inputs->response_count == 0)
        return block_leaf(block, Y_LEAF);
    return block_refuse(block, source.formula, "the responses have names, so write one, such as '%s', in place of y",
                        excerpt(inputs->names.names[inputs->names.count - inputs->response_count]).text);
}

int block_compile_argument(Block *block, Source call, int position) {
    int term = call.formula->terms[call.term].first;
    while (position-- > 0)
        term = call.formula->terms[term].next;
    return scope_compile(&block->scope, call.formula, term, block->loader->error);
}

bool block_varies(const Block *block, int node) {
    Graph below = {block->scope.builder.nodes, node + 1};
    bool *marked = nodes_reading(&below, block->varying_leaves), varies = marked[node];
    deallocate(marked);
    return varies;
}

bool *nodes_reading(const Graph *graph, const bool chosen[LEAF_COUNT]) {
    bool *marked = NEW(bool, (size_t)graph->count);
    for (int i = 0; i < graph->count; i++)
        marked[i] = graph->nodes[i].operation == OP_INPUT && chosen[graph->nodes[i].index];
    graph_mark_users(graph, marked);
    return marked;
}
