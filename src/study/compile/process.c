/* A truth, or a model that is written as formulas. */
#include "study/compile/compile.h"
#include "study/compile/draws.h"
#include "study/compile/priors.h"
#include "study/compile/response.h"

typedef struct {
    Loader *loader;
    const Spec *spec;
    Scope scope;
    Draws draws;
    Process *process;
    Parameter parameters[MAX_PARAMETERS];
    int arguments[2 * MAX_ARGUMENTS];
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

static bool add_parameter(Compiler *compiler, Parameter parameter) {
    int index = compiler->process->parameter_count;
    if (index == MAX_PARAMETERS)
        return fail_at(compiler->loader->error, parameter.place, "'%s' has more parameters than the limit of %d",
                       excerpt(compiler->spec->name).text, MAX_PARAMETERS);
    compiler->parameters[compiler->process->parameter_count++] = parameter;
    scope_define(&compiler->scope, parameter.name, builder_variable(&compiler->scope.builder, OP_PARAMETER, index));
    return true;
}

/* The columns of the draws that no line declares. */
static bool add_drawn_parameters(Compiler *compiler) {
    Loader *loader = compiler->loader;
    const Draws *draws = &compiler->draws;
    Scope *scope = &compiler->scope;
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
        return prior_read(compiler->loader, &compiler->scope, formula, false, &parameter.prior) &&
               add_parameter(compiler, parameter);
    }
    int node = scope_compile(&compiler->scope, formula, formula->root, compiler->loader->error);
    if (node < 0)
        return false;
    scope_define(&compiler->scope, line->name, node);
    compiler->definitions[compiler->process->definition_count++] =
        (Definition){line->name, formula->text, line->place, node};
    return true;
}

static bool compile_response(Compiler *compiler, const Line *line) {
    return response_compile(compiler->loader, &compiler->scope, &line->parsed->formula, line->place, compiler->process,
                            compiler->arguments);
}

static bool compile_lines(Compiler *compiler) {
    const Spec *spec = compiler->spec;
    bool overridden = false;
    for (const Line *line = spec->lines; line < spec->lines + spec->line_count; line++) {
        if (!line->parsed)
            continue;
        if (!(line->kind == LINE_RESPONSE ? compile_response(compiler, line) : compile_definition(compiler, line)))
            return false;
        entries_add(&compiler->meaning, line->name, line->parsed->meaning);
        overridden = overridden || line->overridden;
    }
    if (compiler->draws.values) {
        compiler->process->draws = compiler->draws.values->rows;
        entries_add(&compiler->meaning, "draws", compiler->draws.values->meaning);
    } else if (spec->draws && !overridden) {
        return fail_at(compiler->loader->error, spec->draws->place, "no column of '%s' is a parameter of '%s'",
                       excerpt(spec->draws->text).text, excerpt(spec->name).text);
    }
    return true;
}

/* Moves the graph into the study. `nodes` holds the arguments, then the parameters, then the definitions. */
static void finish(Compiler *compiler) {
    Arena *arena = compiler->loader->arena;
    Process *process = compiler->process;
    int parameters = process->parameter_count, named = parameters + process->definition_count;
    int arguments = process->argument_count + process->written_count;
    int *nodes = ARENA_NEW(arena, int, arguments + named), *quantities = nodes + arguments;
    const char **names = ARENA_NEW(arena, const char *, named);
    memcpy(nodes, compiler->arguments, (size_t)arguments * sizeof *nodes);
    for (int i = 0; i < named; i++)
        quantities[i] = i < parameters ? builder_variable(&compiler->scope.builder, OP_PARAMETER, i)
                                       : compiler->definitions[i - parameters].node;
    process->graph = builder_extract(&compiler->scope.builder, nodes, arguments + named, arena);
    for (int i = 0; i < named; i++) {
        if (i >= parameters)
            compiler->definitions[i - parameters].node = quantities[i];
        if (process->graph.nodes[quantities[i]].uses != USES_PARAMETERS)
            continue;
        quantities[process->quantity_count] = quantities[i];
        names[process->quantity_count++] =
            i < parameters ? compiler->parameters[i].name : compiler->definitions[i - parameters].name;
    }
    process->parameters = arena_copy(arena, compiler->parameters, (size_t)parameters, sizeof(Parameter));
    process->definitions = compiler->definitions;
    process->arguments = nodes;
    process->quantity_nodes = quantities;
    process->quantity_names = names;
}

static bool compile(Compiler *compiler, const InputNames *inputs, CompiledProcess *compiled) {
    Loader *loader = compiler->loader;
    const Spec *spec = compiler->spec;
    if (!declare_names(loader, &compiler->scope, spec, inputs) ||
        !spend(loader, spec->line_count, sizeof(Definition), spec->place) ||
        !draws_read(loader, spec, inputs, &compiler->draws) || !add_drawn_parameters(compiler) ||
        !compile_lines(compiler))
        return false;
    finish(compiler);
    if (!spec->inputs || spec->inputs->kind != ITEM_MAPPING)
        return true;
    return (compiled->own_inputs = inputs_in_scope(loader, &compiler->scope, spec->inputs)) != NULL;
}

const CompiledProcess *compile_process(Loader *loader, const Spec *spec, const InputNames *inputs) {
    Work work = {"process", spec, names_identity(loader, inputs->names), inputs->columns != NULL};
    const CompiledProcess *known = recall(loader, work);
    if (known)
        return known;
    Compiler compiler = {loader, spec, .process = ARENA_NEW(loader->arena, Process, 1),
                         .definitions = ARENA_NEW(loader->arena, Definition, spec->line_count)};
    compiler.process->name = spec->name;
    compiler.process->parameters = compiler.parameters; /* until they move into the study */
    CompiledProcess *compiled = ARENA_NEW(&loader->scratch, CompiledProcess, 1);
    compiled->process = compiler.process;
    bool done = compile(&compiler, inputs, compiled);
    compiled->meaning = meaning_of_entries(loader, &compiler.meaning, "*");
    scope_free(&compiler.scope);
    return done ? remember(loader, work, compiled) : NULL;
}
