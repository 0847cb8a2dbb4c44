/* A truth, or a model that is written as formulas. */

#include "formula/rewrite.h"
#include "study/compile/compile.h"
#include "study/compile/draws.h"
#include "study/compile/history.h"
#include "study/compile/named_responses.h"
#include "study/compile/priors.h"
#include "study/compile/states.h"
#include "study/compile/unroll.h"

typedef struct {
    Block block;
    const Spec *spec;
    Draws draws;
    Process *process;
    Parameter parameters[MAX_PARAMETERS];
    CompiledResponse response;
    NamedResponses named;
    Definition *definitions;
    EntryList meaning;
} Compiler;

bool declare_names(Loader *loader, Scope *scope, const Spec *spec, const InputNames *inputs) {
    const size_t overhead = 4096; /* of the many small blocks that even a short spec takes */
    if (!spend(loader, 1, overhead + spec->size * sizeof(Node), spec->place) ||
        !inputs_declare(loader, scope, inputs, spec->place))
        return false;
    for (const Line *line = spec->lines; line < spec->lines + spec->line_count; line++)
        if (line->kind == LINE_DEFINITION &&
            !scope_declare(scope, (Binding){line->name, "a definition", -1}, line->place, loader->error))
            return false;
    return true;
}

static int compile_over_domain(Block *block, Source call) {
    int value = block_compile_argument(block, call, 0), second = -1;
    if (value < 0 ||
        (call.formula->terms[call.term].count > 1 && (second = block_compile_argument(block, call, 1)) < 0))
        return -1;
    return unroll(block, call, value, second, block->inputs->domain, NULL);
}

static int special_term(Scope *scope, const Formula *formula, int term, Error *error) {
    (void)error;
    Block *block = (Block *)scope;
    const Callee *callee = formula_callee(formula, term);
    Source source = {formula, term};
    if (term_is_named(&formula->terms[term], "y"))
        return block_response(block, source);
    if (term_is_named(&formula->terms[term], "step"))
        return history_step(block, source);
    if (callee && callee->role == ROLE_HISTORY)
        return history_compile(block, source);
    return callee && callee->role == ROLE_CANDIDATES ? compile_over_domain(block, source) : NOT_SPECIAL;
}

static bool add_parameter(Compiler *compiler, Parameter parameter) {
    int index = compiler->process->parameter_count;
    if (index == MAX_PARAMETERS)
        return fail_at(compiler->block.loader->error, parameter.place, "'%s' has more parameters than the limit of %d",
                       excerpt(compiler->spec->name).text, MAX_PARAMETERS);
    compiler->parameters[compiler->process->parameter_count++] = parameter;
    scope_define(&compiler->block.scope, parameter.name,
                 builder_variable(&compiler->block.scope.builder, OP_PARAMETER, index));
    return true;
}

/* The columns of the draws that no line declares. */
static bool add_drawn_parameters(Compiler *compiler) {
    Loader *loader = compiler->block.loader;
    const Draws *draws = &compiler->draws;
    Scope *scope = &compiler->block.scope;
    if (!draws->columns)
        return true;
    columns_hint(draws->columns, scope);
    for (int column = 0; column < (int)draws->names.count; column++) {
        const char *name = draws->names.names[column];
        Place place = compiler->spec->draws->place;
        size_t declared = index_find_name(&scope->names, name);
        if (declared != NOT_FOUND && equal(scope->bindings[declared].name, name))
            continue;
        if (!scope_declare(scope, (Binding){name, "a column of the draws", -1}, place, loader->error) ||
            !add_parameter(compiler, (Parameter){name, place, draws_distribution(loader, draws, column), column}))
            return false;
    }
    return true;
}

static bool compile_definition(Compiler *compiler, const Line *line) {
    const Formula *formula = &line->parsed->formula;
    if (is_prior(formula)) {
        Parameter parameter = {line->name, line->place, .draws_column = draws_column(&compiler->draws, line->name)};
        if (!prior_read(compiler->block.loader, &compiler->block.scope, formula, false, &parameter.prior))
            return false;
        if (!compiler->spec->is_truth && parameter.draws_column >= 0)
            parameter.prior = draws_distribution(compiler->block.loader, &compiler->draws, parameter.draws_column);
        return add_parameter(compiler, parameter);
    }
    int node = scope_compile(&compiler->block.scope, formula, formula->root, compiler->block.loader->error);
    if (node < 0)
        return false;
    scope_define(&compiler->block.scope, line->name, node);
    compiler->definitions[compiler->process->definition_count++] =
        (Definition){line->name, formula->text, line->place, node};
    return true;
}

static bool compile_response(Compiler *compiler, const Line *line) {
    Block *block = &compiler->block;
    const Spec *spec = compiler->spec;
    if (line->parsed && responses_of_line(&line->parsed->formula) == 2)
        return block_refuse(
                   block, &line->parsed->formula,
                   "it gives two responses, which need names: write 'y:', and below it 'choice, rt: wiener(...)'") >= 0;
    if (line->parsed
            ? !response_compile(block->loader, &block->scope, &line->parsed->formula, line->place, compiler->process,
                                -1, &compiler->response)
            : !named_responses_compile(block, spec, line, compiler->process, &compiler->named, &compiler->response))
        return false;
    process_take_response(compiler->process, &compiler->response);
    for (const ResponseLine *own = spec->response_lines; own < spec->response_lines + spec->response_line_count; own++)
        entries_add(&compiler->meaning, arena_format(block->loader->arena, "y.%s", own->key), own->parsed->meaning);
    return true;
}

static bool compile_lines(Compiler *compiler) {
    const Spec *spec = compiler->spec;
    bool overridden = false;
    for (const Line *line = spec->lines; line < spec->lines + spec->line_count; line++) {
        if (!line->parsed && line->kind != LINE_RESPONSE)
            continue;
        if (!(line->kind == LINE_RESPONSE ? compile_response(compiler, line) : compile_definition(compiler, line)))
            return false;
        if (line->parsed)
            entries_add(&compiler->meaning, line->name, line->parsed->meaning);
        overridden = overridden || line->overridden;
    }
    if (compiler->draws.values) {
        compiler->process->draws = compiler->draws.values->rows;
        entries_add(&compiler->meaning, "draws", compiler->draws.values->meaning);
    } else if (spec->draws && !overridden) {
        return fail_at(compiler->block.loader->error, spec->draws->place, "no column of '%s' is a parameter of '%s'",
                       excerpt(spec->draws->text).text, excerpt(spec->name).text);
    }
    return true;
}

/* A line that uses y can serve only a state or a history function, and the process does not keep it. */
static bool set_aside_uses_of_y(Compiler *compiler) {
    Process *process = compiler->process;
    Graph graph = builder_graph(&compiler->block.scope.builder);
    bool *reads_y = nodes_reading(&graph, (const bool[LEAF_COUNT]){[Y_LEAF] = true}), circular = false;
    for (int a = 0; a < process->argument_count + process->written_count; a++)
        circular = circular || reads_y[compiler->response.arguments[a]];
    int kept = 0;
    for (int d = 0; d < process->definition_count; d++)
        if (!reads_y[compiler->definitions[d].node])
            compiler->definitions[kept++] = compiler->definitions[d];
    process->definition_count = kept;
    deallocate(reads_y);
    return !circular || fail_at(compiler->block.loader->error, process->response_place,
                                "y cannot depend on itself; the last response is previous(y, START)");
}

/* Moves the graph into the study. `nodes` holds the arguments, then the parameters, then the definitions. */
static bool finish(Compiler *compiler) {
    Arena *arena = compiler->block.loader->arena;
    Builder *builder = &compiler->block.scope.builder;
    Process *process = compiler->process;
    int parameters = process->parameter_count, named = parameters + process->definition_count;
    int arguments = process->argument_count + process->written_count;
    int *nodes = ARENA_NEW(arena, int, arguments + named), *quantities = nodes + arguments;
    const char **names = ARENA_NEW(arena, const char *, named);
    memcpy(nodes, compiler->response.arguments, (size_t)arguments * sizeof *nodes);
    for (int i = 0; i < named; i++)
        quantities[i] =
            i < parameters ? builder_variable(builder, OP_PARAMETER, i) : compiler->definitions[i - parameters].node;
    process->graph = builder_extract(builder, nodes, arguments + named, arena);
    if (!states_settle(&compiler->block, compiler->spec->is_truth, process, nodes, arguments + named))
        return false;
    for (int i = 0; i < parameters; i++)
        names[process->quantity_count++] = compiler->parameters[i].name;
    for (int i = parameters; i < named; i++) {
        Definition *definition = &compiler->definitions[i - parameters];
        /* In the builder a state is still an input, so a formula of one is no quantity. */
        bool is_quantity = builder->nodes[definition->node].uses == USES_PARAMETERS;
        definition->node = quantities[i];
        if (is_quantity) {
            quantities[process->quantity_count] = definition->node;
            names[process->quantity_count++] = definition->name;
        }
    }
    process->parameters = arena_copy(arena, compiler->parameters, (size_t)parameters, sizeof(Parameter));
    process->definitions = compiler->definitions;
    process->arguments = nodes;
    process->quantity_nodes = quantities;
    process->quantity_names = names;
    named_responses_attach(&compiler->named, compiler->spec, process, arena);
    return true;
}

static bool compile(Compiler *compiler, const InputNames *inputs, CompiledProcess *compiled) {
    Loader *loader = compiler->block.loader;
    Scope *scope = &compiler->block.scope;
    const Spec *spec = compiler->spec;
    if (!declare_names(loader, scope, spec, inputs) ||
        !spend(loader, spec->line_count, sizeof(Definition), spec->place) ||
        !draws_read(loader, spec, inputs, &compiler->draws) || !add_drawn_parameters(compiler) ||
        !compile_lines(compiler) || !history_finish(&compiler->block) || !set_aside_uses_of_y(compiler) ||
        !finish(compiler))
        return false;
    if (!spec->inputs || spec->inputs->kind != ITEM_MAPPING)
        return true;
    scope->special = NULL;
    return (compiled->own_inputs = inputs_in_scope(loader, scope, spec->inputs)) != NULL;
}

const CompiledProcess *compile_process(Loader *loader, const Spec *spec, const InputNames *inputs) {
    Work work = {"process", spec, .context = inputs_identity(loader, inputs)};
    const CompiledProcess *known = recall(loader, work);
    if (known)
        return known;
    Compiler compiler = {.spec = spec,
                         .process = ARENA_NEW(loader->arena, Process, 1),
                         .definitions = ARENA_NEW(loader->arena, Definition, spec->line_count)};
    block_start(&compiler.block, loader, inputs, special_term);
    compiler.process->name = spec->name;
    compiler.process->response_name = "y";
    compiler.process->column = -1;
    compiler.process->parameters = compiler.parameters; /* until they move into the study */
    CompiledProcess *compiled = ARENA_NEW(&loader->scratch, CompiledProcess, 1);
    compiled->process = compiler.process;
    bool done = compile(&compiler, inputs, compiled);
    compiled->meaning = meaning_of_entries(loader, &compiler.meaning, "*");
    scope_free(&compiler.block.scope);
    return done ? remember(loader, work, compiled) : NULL;
}
