/* A formula either is refused with a message, or has a canonical text that compiles to the very same node. */
#include "formula/scope.h"
#include "fuzz.h"

static void check_graph(Scope *scope, int root, Arena *arena) {
    const double inputs[] = {0.75}, parameters[] = {-1.5, 2};
    Graph graph = builder_extract(&scope->builder, &root, 1, arena);
    double *values = ARENA_NEW(arena, double, 2 * (size_t)graph.count), slopes[2];
    for (int i = 0; i < graph.count; i++)
        for (int k = 0; k < 3; k++)
            REQUIRE(graph.nodes[i].operands[k] < i);
    graph_evaluate(&graph, inputs, parameters, values);
    if (graph_is_affine(&graph, root))
        graph_affine_terms(&graph, root, inputs, 2, slopes, values);
}

static void check_formula(const Formula *formula, Arena *arena) {
    Error error = {0};
    Text text = {0}, again = {0};
    Formula canonical;
    formula_write(formula, formula->root, &text);
    REQUIRE(formula_parse(text_keep(&text, arena), formula->place, arena, &canonical, &error));
    formula_write(&canonical, canonical.root, &again);
    REQUIRE(equal(text_keep(&again, arena), canonical.text));

    Scope scope = {0};
    const Binding bindings[] = {{"x", "an input", builder_variable(&scope.builder, OP_INPUT, 0)},
                                {"a", "a definition", builder_variable(&scope.builder, OP_PARAMETER, 0)},
                                {"b", "a definition", builder_variable(&scope.builder, OP_PARAMETER, 1)}};
    for (size_t i = 0; i < LENGTH(bindings); i++)
        REQUIRE(scope_declare(&scope, bindings[i], formula->place, &error));
    int root = scope_compile(&scope, formula, formula->root, &error);
    REQUIRE(root == scope_compile(&scope, &canonical, canonical.root, &error));
    if (root >= 0)
        check_graph(&scope, root, arena);
    scope_free(&scope);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Error error = {0};
    Text text = {0};
    Formula formula;
    text_add_bytes(&text, (const char *)data, size);
    if (formula_parse(text_keep(&text, &arena), (Place){"formula", 1}, &arena, &formula, &error))
        check_formula(&formula, &arena);
    else
        REQUIRE(starts_with(error.message, "formula:1: "));
    arena_free(&arena);
    return 0;
}
