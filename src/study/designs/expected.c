/* expected() and expected(NAME): the model's mean response, as a formula of its parameters. */
#include "formula/rewrite.h"
#include "study/designs/compiler.h"

static int refuse(DesignCompiler *compiler, const Process *response, const char *cause) {
    fail_at(compiler->block.loader->error, compiler->design->place,
            "expected() cannot be used with the model '%s', since no formula gives the mean of `%s: %s`%s",
            excerpt(response->name).text, response->response_name, excerpt(response->response_text).text, cause);
    return -1;
}

/* Given the responses above it. */
static int conditional_mean(DesignCompiler *compiler, const Process *response, Source source) {
    if (!response->family->mean_node)
        return refuse(compiler, response, "");
    int arguments[MAX_ARGUMENTS];
    for (int a = 0; a < response->argument_count; a++)
        if ((arguments[a] = design_model_node(compiler, compiler->process, response->arguments[a], source)) < 0)
            return -1;
    return response->family->mean_node(response->family, &compiler->block.scope.builder, arguments,
                                       response->argument_count);
}

static int with_value(DesignCompiler *compiler, int node, int column, double value) {
    Block *block = &compiler->block;
    Graph graph = builder_extract(&block->scope.builder, &node, 1, &compiler->arena);
    int leaves[LEAF_COUNT], *copies = ARENA_NEW(&compiler->arena, int, (size_t)graph.count);
    for (const Node *leaf = graph.nodes; leaf < graph.nodes + graph.count; leaf++)
        if (leaf->operation == OP_INPUT)
            leaves[leaf->index] =
                leaf->index == column ? builder_constant(&block->scope.builder, value) : block_leaf(block, leaf->index);
    graph_copy(&graph, leaves, &block->scope.builder, copies);
    return copies[node];
}

/* By the law of total expectation, over each response above it that it uses. */
static int marginal_mean(DesignCompiler *compiler, const Process *process, int index, Source source) {
    Builder *builder = &compiler->block.scope.builder;
    int mean = conditional_mean(compiler, process_response(process, index), source);
    for (int k = index; mean >= 0 && k-- > 0;) {
        const Process *above = process_response(process, k);
        int if_0 = with_value(compiler, mean, above->column, 0), if_1 = with_value(compiler, mean, above->column, 1);
        if (if_0 == if_1)
            continue;
        if (!above->family->binary)
            return refuse(compiler, process_response(process, index), ", which uses a response that is not 0 or 1");
        int chance = conditional_mean(compiler, above, source);
        if (chance < 0)
            return -1;
        int change = builder_binary(builder, OP_MULTIPLY, chance, builder_binary(builder, OP_SUBTRACT, if_1, if_0));
        mean = builder_binary(builder, OP_ADD, if_0, change);
    }
    return mean;
}

int design_compile_expected(DesignCompiler *compiler, Source call) {
    if (compiler->process == OUTSIDE)
        return block_refuse(&compiler->block, call.formula,
                            "expected() must stand inside a posterior function, as in mean(expected())");
    const Process *process = model_process(compiler->condition->model, compiler->process);
    const Term *term = &call.formula->terms[call.term];
    if (term->count == 0 && (process->named_count < 2 || formula_is_shipped(call.formula)))
        return marginal_mean(compiler, process, 0, call);
    for (int k = 0; term->count == 1 && k < process_response_count(process); k++)
        if (term_is_named(&call.formula->terms[term->first], process_response(process, k)->response_name))
            return marginal_mean(compiler, process, k, call);
    return block_refuse(&compiler->block, call.formula, "expected() needs the name of a response, such as expected(%s)",
                        excerpt(process_response(process, 0)->response_name).text);
}
