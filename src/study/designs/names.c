/* What a name means in a design. */
#include <math.h>

#include "formula/rewrite.h"
#include "study/candidates.h"
#include "study/compile/history.h"
#include "study/designs/compiler.h"

enum { MAX_FORWARD_DEPTH = 32 };

int design_compile_line(DesignCompiler *compiler, const DesignLine *line) {
    const Formula *formula = &line->parsed->formula;
    int *node = &compiler->line_nodes[line - compiler->design->lines], process = compiler->process;
    if (*node >= 0)
        return *node;
    if (++compiler->forward_depth > MAX_FORWARD_DEPTH)
        return block_refuse(&compiler->block, formula,
                            "'%s' is defined in terms of itself; a value that is carried from trial to trial is "
                            "state(START, NEXT)",
                            excerpt(line->name).text);
    bool per_track = compiler->block.per_track;
    compiler->block.per_track = compiler->condition->track_count > 1 && !line->of_study;
    compiler->process = OUTSIDE;
    *node = scope_compile(&compiler->block.scope, formula, formula->root, compiler->block.loader->error);
    compiler->process = process;
    compiler->block.per_track = per_track;
    compiler->forward_depth--;
    return *node;
}

int design_model_node(DesignCompiler *compiler, int process, int node, Source source) {
    if (compiler->model_nodes[process])
        return compiler->model_nodes[process][node];
    Block *block = &compiler->block;
    const Process *model = model_process(compiler->condition->model, process);
    int dimension = compiler->condition->target->dimension, leaves[MAX_INPUTS];
    for (int i = 0; i < dimension; i++)
        leaves[i] = block_leaf(block, i);
    for (int k = 0; k < model->states.input_count; k++) {
        Call call = {QUERY_MODEL_STATE, -1, -1, .process = process, .input = dimension + k};
        if ((leaves[dimension + k] = block_add_call(block, call, source, model->states.list[k].per_input)) < 0)
            return -1;
    }
    if (!spend(block->loader, (size_t)model->graph.count, sizeof(Node), source.formula->place))
        return -1;
    compiler->model_nodes[process] = ARENA_NEW(&compiler->arena, int, (size_t)model->graph.count);
    graph_copy(&model->graph, leaves, &block->scope.builder, compiler->model_nodes[process]);
    return compiler->model_nodes[process][node];
}

static int model_name(DesignCompiler *compiler, int process, Source source) {
    const Model *model = compiler->condition->model;
    const Process *lines = model_process(model, process);
    const Term *name = &source.formula->terms[source.term];
    for (int p = 0; p < lines->parameter_count; p++)
        if (term_is_named(name, lines->parameters[p].name))
            return builder_variable(&compiler->block.scope.builder, OP_PARAMETER, p);
    for (int d = 0; d < lines->definition_count; d++)
        if (term_is_named(name, lines->definitions[d].name))
            return design_model_node(compiler, process, lines->definitions[d].node, source);
    for (int m = 0; model->kind == MODEL_ONE_OF && m < model->member_count; m++)
        if (term_is_named(name, model->members[m]->name))
            return builder_constant(&compiler->block.scope.builder, m == process);
    return NOT_SPECIAL;
}

/* A design may use the model's constants, and its formulas of the inputs, as they are. */
static int model_name_outside(DesignCompiler *compiler, Source source) {
    const Model *model = compiler->condition->model;
    const Term *term = &source.formula->terms[source.term];
    Excerpt name = excerpt_of(term->name, (size_t)term->count);
    for (int m = 0; m < model_process_count(model); m++) {
        int node = model_name(compiler, m, source);
        if (node == NOT_SPECIAL)
            continue;
        if (node < 0 || (model->kind == MODEL_FORMULA && !(block_uses(&compiler->block, node) & USES_PARAMETERS)))
            return node;
        return block_refuse(&compiler->block, source.formula,
                            "a design cannot know the model's '%s', but may ask the posterior, as in mean(%s)",
                            name.text, name.text);
    }
    return NOT_SPECIAL;
}

static int input_name(DesignCompiler *compiler, Source source) {
    const Condition *condition = compiler->condition;
    for (int i = 0; i < condition->target->dimension; i++) {
        if (!term_is_named(&source.formula->terms[source.term], condition->target->names[i]))
            continue;
        if (input_is_seen(condition->roles[i]) || condition->roles[i] == INPUT_RESPONSE)
            return block_leaf(&compiler->block, i);
        return block_refuse(&compiler->block, source.formula, "'%s' is hidden, and known to the truth alone",
                            excerpt(condition->target->names[i]).text);
    }
    return NOT_SPECIAL;
}

/* 1 where every `allowed` holds, the design's and the condition's. */
static int all_allowed(DesignCompiler *compiler) {
    const DesignLines *design = compiler->design;
    Builder *builder = &compiler->block.scope.builder;
    int zero = builder_constant(builder, 0), all = builder_constant(builder, 1);
    for (const DesignLine *line = design->lines; line < design->lines + design->count; line++) {
        if (!equal(line->name, "allowed") || line->is_decision)
            continue;
        int node = design_compile_line(compiler, line);
        if (node < 0)
            return -1;
        all = builder_apply(builder, OP_IF, all, builder_binary(builder, OP_NOT_EQUAL, node, zero), zero);
    }
    return all;
}

static int line_name(DesignCompiler *compiler, Source source) {
    const DesignLines *design = compiler->design;
    if (term_is_named(&source.formula->terms[source.term], "allowed") && design_line(design, "allowed"))
        return all_allowed(compiler);
    for (size_t i = design->count; i-- > 0;) {
        if (term_is_named(&source.formula->terms[source.term], design->lines[i].name) &&
            !design->lines[i].is_decision) {
            compiler->line_is_named[i] = true;
            return design_compile_line(compiler, &design->lines[i]);
        }
    }
    return NOT_SPECIAL;
}

static int only_input(DesignCompiler *compiler) {
    const Condition *condition = compiler->condition;
    const InputSpace *space = candidates_space(condition);
    int count = 0, found = 0;
    for (int i = 0; i < space->dimension; i++) {
        if (condition->roles[i] == INPUT_CHOSEN && (input_varies(space, i) || condition_input_count(condition) == 1)) {
            count++;
            found = i;
        }
    }
    if (count == 1)
        return block_leaf(&compiler->block, found);
    fail_at(compiler->block.loader->error, compiler->design->place,
            "the design '%s' can set %d inputs, so it must say which it acts on, by %s",
            excerpt(condition->design_name).text, count,
            compiler->design->takes_input ? "'input: NAME' in 'designs', or 'design.input: NAME' in a condition"
                                          : "'next.NAME'");
    return -1;
}

int design_main_input(DesignCompiler *compiler) {
    const DesignLine *line = design_line(compiler->design, "input");
    int node = line ? design_compile_line(compiler, line) : only_input(compiler);
    if (node < 0 || !line)
        return node;
    const Node *leaf = &compiler->block.scope.builder.nodes[node];
    if (leaf->operation == OP_INPUT && leaf->index < MAX_INPUTS &&
        compiler->condition->roles[leaf->index] == INPUT_CHOSEN)
        return node;
    return block_refuse(&compiler->block, &line->parsed->formula,
                        "'input' must be the name of an input that the design sets");
}

/* A shipped design knows nothing of the study's names, so only its own lines count there. */
static int defined_name(DesignCompiler *compiler, Source source) {
    if (formula_is_shipped(source.formula))
        return term_is_named(&source.formula->terms[source.term], "input") ? design_main_input(compiler)
                                                                           : line_name(compiler, source);
    int node = compiler->process == OUTSIDE ? NOT_SPECIAL : model_name(compiler, compiler->process, source);
    if (node == NOT_SPECIAL)
        node = input_name(compiler, source);
    if (node == NOT_SPECIAL)
        node = line_name(compiler, source);
    if (node == NOT_SPECIAL && compiler->process == OUTSIDE)
        node = model_name_outside(compiler, source);
    return node;
}

int design_compile_name(DesignCompiler *compiler, Source name) {
    const Term *term = &name.formula->terms[name.term];
    const Model *model = compiler->condition->model;
    /* A shipped design acts on the model's first response. */
    if (term_is_named(term, "y") && compiler->condition->response_count > 0 && formula_is_shipped(name.formula))
        return block_leaf(&compiler->block, condition_input_count(compiler->condition));
    if (term_is_named(term, "y"))
        return block_response(&compiler->block, name);
    if (term_is_named(term, "step"))
        return history_step(&compiler->block, name);
    int node = defined_name(compiler, name);
    if (node != NOT_SPECIAL)
        return node;
    if (term_is_named(term, "none") || term_is_named(term, "inf"))
        return builder_constant(&compiler->block.scope.builder, term_is_named(term, "inf") ? INFINITY : NAN);
    if (term_is_named(term, "allowed"))
        return all_allowed(compiler);
    if (term_is_named(term, "input"))
        return design_main_input(compiler);
    for (int m = 0; model->kind == MODEL_ONE_OF && m < model->member_count; m++)
        if (model_name(compiler, m, name) != NOT_SPECIAL)
            return block_refuse(&compiler->block, name.formula,
                                "the member '%s' has no '%s'; under one_of, every member must have it",
                                excerpt(model->members[compiler->process]->name).text,
                                excerpt_of(term->name, (size_t)term->count).text);
    return NOT_SPECIAL;
}
