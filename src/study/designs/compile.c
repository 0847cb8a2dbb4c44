#include "study/designs/compile.h"

#include "base/nearest.h"
#include "formula/rewrite.h"
#include "study/compile/history.h"
#include "study/designs/compiler.h"
#include "study/designs/integrand.h"
#include "study/designs/per.h"
#include "study/designs/review.h"

/* A protocol is evaluated by recursion. */
enum { MAX_DEPTH = 1000, MAX_COHORT = 100000 };

static int special_term(Scope *scope, const Formula *formula, int term, Error *error) {
    (void)error;
    Source source = {formula, term};
    DesignCompiler *compiler = (DesignCompiler *)scope;
    return formula->terms[term].kind == TERM_NAME ? design_compile_name(compiler, source)
                                                  : design_compile_call(compiler, source);
}

static void suggest(Scope *scope, const char *name) {
    Error ignored;
    scope_declare(scope, (Binding){name, "a line", -1}, (Place){"", 0}, &ignored);
}

/* The scope only refuses clashes and makes suggestions: design_compile_name finds what a name means. */
static bool declare_names(DesignCompiler *compiler) {
    Block *block = &compiler->block;
    const DesignLines *design = compiler->design;
    const Model *model = compiler->condition->model;
    if (!inputs_declare(block->loader, &block->scope, block->inputs, design->place))
        return false;
    for (const DesignLine *line = design->lines; line < design->lines + design->count; line++) {
        if (line->is_decision)
            continue;
        if (line->of_shipped || line_is_keyword(line->name))
            suggest(&block->scope, line->name);
        else if (!scope_declare(&block->scope, (Binding){line->name, "a line", -1}, line->place, block->loader->error))
            return false;
    }
    for (int m = 0; m < model_process_count(model); m++) {
        const Process *process = model_process(model, m);
        for (int p = 0; p < process->parameter_count; p++)
            suggest(&block->scope, process->parameters[p].name);
        for (int d = 0; d < process->definition_count; d++)
            suggest(&block->scope, process->definitions[d].name);
    }
    return true;
}

/* The input whose value a `next` line gives, or -1 after an error. */
static int input_of_next(DesignCompiler *compiler, const DesignLine *line) {
    const Condition *condition = compiler->condition;
    if (equal(line->name, "next")) {
        int node = design_main_input(compiler);
        return node < 0 ? -1 : compiler->block.scope.builder.nodes[node].index;
    }
    const char *name = line->name + strlen("next.");
    Nearest nearest = nearest_to(name, strlen(name));
    for (int i = 0; i < condition->target->dimension; i++) {
        if (condition->roles[i] != INPUT_CHOSEN)
            continue;
        if (equal(name, condition->target->names[i]))
            return i;
        nearest_consider(&nearest, condition->target->names[i]);
    }
    fail_at(compiler->block.loader->error, line->place, "%s: '%s' is not an input that a design can set",
            excerpt(line->name).text, excerpt(name).text);
    nearest_suggest(&nearest, compiler->block.loader->error);
    return -1;
}

/* -1 for a line that is no clause. */
static int kind_of_clause(const char *name) {
    static const char *const names[] = {
        [CLAUSE_ALLOWED] = "allowed", [CLAUSE_STOP] = "stop", [CLAUSE_ABANDON] = "abandon",
        [CLAUSE_SCORE] = "score",     [CLAUSE_NEXT] = "next", [CLAUSE_ESTIMATE] = "estimate"};
    return line_is_next(name) ? CLAUSE_NEXT : name_position(name, names, LENGTH(names));
}

/* Of a shipped design, only the lines that a clause needs are compiled. */
static bool compile_clauses(DesignCompiler *compiler, Clause *clauses, int *count) {
    const DesignLines *design = compiler->design;
    for (const DesignLine *line = design->lines; line < design->lines + design->count; line++) {
        const Formula *formula = &line->parsed->formula;
        int kind = line->is_decision ? CLAUSE_DECISION : kind_of_clause(line->name);
        /* A shipped estimate is one track's, and answers no question about them all. */
        bool needless = kind < 0 || (kind == CLAUSE_ESTIMATE && compiler->condition->track_count > 1);
        if (needless && formula_is_shipped(formula))
            continue;
        int node = design_compile_line(compiler, line);
        int input = node >= 0 && kind == CLAUSE_NEXT ? input_of_next(compiler, line) : 0;
        if (node < 0 || input < 0)
            return false;
        if (kind >= 0)
            clauses[(*count)++] =
                (Clause){kind,          node,          input,
                         line->name,    formula->text, formula_is_shipped(formula) ? design->place : line->place,
                         line->of_study};
    }
    return history_finish(&compiler->block);
}

static bool read_cohort(DesignCompiler *compiler, Condition *condition) {
    const DesignLine *line = design_line(compiler->design, "cohort");
    if (!line)
        return true;
    int node = design_compile_line(compiler, line);
    if (node < 0)
        return false;
    if (block_uses(&compiler->block, node) != 0)
        return block_refuse(&compiler->block, &line->parsed->formula, "cohort must be a constant") >= 0;
    double size = compiler->block.scope.builder.nodes[node].constant;
    if (!check_whole(compiler->block.loader, size, "cohort", 1, MAX_COHORT, line->place))
        return false;
    condition->cohort = (size_t)size;
    return true;
}

/* The addresses of all that refers to a node of the protocol. */
typedef struct {
    int **nodes;
    size_t count, capacity;
} References;

static void refer(References *references, int *node) {
    if (*node < 0)
        return;
    references->nodes = reserve(references->nodes, &references->capacity, references->count + 1, sizeof node);
    references->nodes[references->count++] = node;
}

static int quantity_of(DesignCompiler *compiler, int root) {
    const Model *model = compiler->condition->model;
    const Node *node = &compiler->block.scope.builder.nodes[root];
    if (model->kind != MODEL_FORMULA)
        return -1;
    if (node->operation == OP_PARAMETER && node->index < model->process->parameter_count)
        return node->index;
    for (int q = 0; compiler->model_nodes[0] && q < model->quantity_count; q++)
        if (compiler->model_nodes[0][model->process->quantity_nodes[q]] == root)
            return q;
    return -1;
}

static const Integrand *make_integrands(DesignCompiler *compiler, const int *roots, References *references) {
    Arena *arena = compiler->block.loader->arena;
    Graph graph = builder_graph(&compiler->block.scope.builder);
    int count = model_process_count(compiler->condition->model);
    Integrand *integrands = ARENA_NEW(arena, Integrand, (size_t)count);
    for (int m = 0; m < count; m++) {
        int *arguments = integrand_split(&graph, roots[m], arena, &integrands[m]);
        integrands[m].quantity = quantity_of(compiler, roots[m]);
        for (int a = 0; a < integrands[m].argument_count; a++)
            refer(references, &arguments[a]);
    }
    return integrands;
}

static Graph extract(const Builder *builder, References *references, Arena *arena) {
    int *roots = NEW(int, references->count);
    for (size_t i = 0; i < references->count; i++)
        roots[i] = *references->nodes[i];
    Graph graph = builder_extract(builder, roots, references->count, arena);
    for (size_t i = 0; i < references->count; i++)
        *references->nodes[i] = roots[i];
    deallocate(roots);
    deallocate(references->nodes);
    return graph;
}

static const Protocol *make_protocol(DesignCompiler *compiler, Clause *clauses, int clause_count) {
    Block *block = &compiler->block;
    Arena *arena = block->loader->arena;
    Call *calls = arena_copy(arena, block->calls, (size_t)block->call_count, sizeof *calls);
    References references = {0};
    for (int k = 0; k < block->call_count; k++) {
        refer(&references, &calls[k].value);
        refer(&references, &calls[k].second);
        if (call_has_third(&calls[k]))
            refer(&references, &calls[k].third);
        if (compiler->integrand_roots[k])
            calls[k].integrands = make_integrands(compiler, compiler->integrand_roots[k], &references);
    }
    for (int i = 0; i < clause_count; i++)
        refer(&references, &clauses[i].node);
    Protocol *protocol = ARENA_NEW(arena, Protocol, 1);
    *protocol = (Protocol){extract(&block->scope.builder, &references, arena),
                           NULL,
                           block->call_count,
                           clause_count,
                           calls,
                           clauses,
                           staircase_leaves_the_levels(compiler)};
    protocol->varies = arena_adopt(arena, nodes_reading(&protocol->graph, block->varying_leaves));
    return protocol;
}

static int deeper(int depth, const int *depths, int node) {
    return node >= 0 && depths[node] >= depth ? depths[node] + 1 : depth;
}

/* A call's arguments stand before it, but for what a state carries forward, which is not evaluated with it. */
static bool check_depth(DesignCompiler *compiler, const Protocol *protocol) {
    int *depths = ARENA_NEW(&compiler->arena, int, (size_t)protocol->graph.count);
    for (int i = 0; i < protocol->graph.count; i++) {
        const Node *node = &protocol->graph.nodes[i];
        for (int k = 0; k < 3; k++)
            depths[i] = deeper(depths[i], depths, node->operands[k]);
        const Call *call = node->operation == OP_INPUT && node->index >= FIRST_CALL_LEAF
                               ? &protocol->calls[node->index - FIRST_CALL_LEAF]
                               : NULL;
        if (call && call->query > QUERY_HERE)
            depths[i] = deeper(deeper(0, depths, call->value), depths, call->second);
        if (call && call_has_third(call))
            depths[i] = deeper(depths[i], depths, call->third);
        for (int m = 0; call && call->integrands && m < model_process_count(compiler->condition->model); m++)
            for (int a = 0; a < call->integrands[m].argument_count; a++)
                depths[i] = deeper(depths[i], depths, call->integrands[m].arguments[a]);
        if (depths[i] > MAX_DEPTH)
            return fail_at(compiler->block.loader->error, compiler->design->place,
                           "the design's formulas chain more operations than the limit of %d", MAX_DEPTH);
    }
    return true;
}

static bool compile(DesignCompiler *compiler, Condition *condition) {
    Clause *clauses = ARENA_NEW(compiler->block.loader->arena, Clause, compiler->design->count);
    int count = 0;
    if (!declare_names(compiler) || !read_cohort(compiler, condition) || !compile_clauses(compiler, clauses, &count) ||
        !design_review(compiler))
        return false;
    if (count == 0)
        return true;
    const Protocol *protocol = condition->protocol = make_protocol(compiler, clauses, count);
    condition->has_estimate = condition->has_estimate || protocol_clause(protocol, CLAUSE_ESTIMATE);
    condition->may_stop = condition->may_stop || protocol_clause(protocol, CLAUSE_ALLOWED) ||
                          protocol_clause(protocol, CLAUSE_STOP) || protocol_clause(protocol, CLAUSE_ABANDON);
    return check_depth(compiler, protocol);
}

bool design_compile(Loader *loader, const DesignLines *design, const InputNames *inputs, Condition *condition) {
    condition->design = design->traits;
    if (!per_read(loader, design, condition))
        return false;
    if (design->count == 0)
        return true;
    DesignCompiler compiler = {.condition = condition, .design = design, .process = OUTSIDE};
    block_start(&compiler.block, loader, inputs, special_term);
    compiler.model_nodes = ARENA_NEW(&compiler.arena, int *, (size_t)model_process_count(condition->model));
    compiler.line_nodes = ARENA_NEW(&compiler.arena, int, design->count);
    compiler.line_is_named = ARENA_NEW(&compiler.arena, bool, design->count);
    for (size_t i = 0; i < design->count; i++)
        compiler.line_nodes[i] = -1;
    bool done = compile(&compiler, condition);
    scope_free(&compiler.block.scope);
    arena_free(&compiler.arena);
    return done;
}

void design_add_meaning(Loader *loader, const DesignLines *design, const Condition *condition, EntryList *meaning) {
    if (design->origin && !equal(design->origin, condition->design_name))
        entries_add(meaning, "design.like", design->origin);
    Text per = {0};
    for (int i = 0; condition->track_count > 1 && i < condition->target->dimension; i++)
        if (condition->splits_tracks[i])
            text_join(&per, ", ", condition->target->names[i]);
    if (per.length > 0)
        entries_add(meaning, "design.per", intern_text(loader, &per));
    for (const DesignLine *line = design->lines; line < design->lines + design->count; line++) {
        if (formula_is_shipped(&line->parsed->formula))
            continue;
        if (line->is_decision) {
            entries_add(meaning, arena_format(loader->arena, "decisions.%s", line->name), line->parsed->meaning);
            continue;
        }
        /* Keys must differ, and a rule may stand more than once. */
        int before = 0;
        for (const DesignLine *other = design->lines; other < line; other++)
            before += equal(other->name, line->name);
        entries_add(meaning,
                    before ? arena_format(loader->arena, "design.%s (%d)", line->name, before + 1)
                           : arena_format(loader->arena, "design.%s", line->name),
                    line->parsed->meaning);
    }
}
