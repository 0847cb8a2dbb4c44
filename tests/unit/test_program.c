/* Compiled programs against the graph's own evaluation, on random formulas. */
#include "language.h"

#include <stdlib.h>

#include "formula/builder.h"
#include "formula/program/program.h"
#include "stats/stream.h"

enum { FORMULAS = 3000, ITEMS = 37, NODES = 24, ROOTS = 3 };

static int below(Stream *stream, int count) {
    return (int)(stream_uniform(stream) * count);
}

static int operand_count(Operation operation) {
    if (operation == OP_IF)
        return 3;
    bool arithmetic = operation <= OP_NOT_EQUAL && operation != OP_NEGATE;
    return arithmetic || operation == OP_MIN || operation == OP_MAX ? 2 : 1;
}

/* Mostly sums and products, which the compiler folds and fuses. With `exact`, nothing rounds. */
static Graph random_graph(Stream *stream, bool exact, int *roots, Arena *arena) {
    static const Operation unrounded[] = {OP_ADD,      OP_SUBTRACT, OP_NEGATE,     OP_ADD,   OP_SUBTRACT,  OP_NEGATE,
                                          OP_MULTIPLY, OP_LESS,     OP_LESS_EQUAL, OP_EQUAL, OP_NOT_EQUAL, OP_IF,
                                          OP_ABS,      OP_SIGN,     OP_MIN,        OP_MAX};
    static const Operation smooth[] = {OP_ADD,  OP_SUBTRACT, OP_NEGATE, OP_MULTIPLY, OP_DIVIDE, OP_POWER, OP_POWER,
                                       OP_EXP,  OP_LOG,      OP_LOG1P,  OP_LOG10,    OP_SQRT,   OP_SIN,   OP_COS,
                                       OP_TANH, OP_LOGISTIC, OP_PHI,    OP_EXPM1,    OP_LOG_PHI};
    Builder builder = {0};
    int nodes[NODES], count = 0, leaves = 6, limit = exact ? NODES : leaves + 5;
    for (; count < 4; count++)
        nodes[count] = builder_variable(&builder, count < 2 ? OP_PARAMETER : OP_INPUT, count % 2);
    nodes[count++] = builder_constant(&builder, 2);
    nodes[count++] = builder_constant(&builder, 3);
    for (; count < limit; count++) {
        Operation operation = exact ? unrounded[below(stream, LENGTH(unrounded))]
                                    : smooth[below(stream, below(stream, 2) ? 7 : LENGTH(smooth))];
        int operands[3] = {-1, -1, -1}, recent = below(stream, operand_count(operation));
        for (int k = 0; k < operand_count(operation); k++)
            operands[k] = nodes[k == recent ? count - 1 - below(stream, 2) : below(stream, count)];
        nodes[count] = builder_apply(&builder, operation, operands[0], operands[1], operands[2]);
    }
    for (int r = 0; r < ROOTS; r++)
        roots[r] = nodes[r == 0 ? count - 1 : below(stream, count)];
    Graph graph = builder_extract(&builder, roots, ROOTS, arena);
    builder_free(&builder);
    return graph;
}

/* Only where no step strays far from 1 is rounding sure to stay small. */
static bool is_tame(const Graph *graph, const double *values, bool exact) {
    for (int node = 0; node < graph->count; node++)
        if (exact ? fabs(values[node]) > 4096 : !(fabs(values[node]) > 0.1 && fabs(values[node]) < 10))
            return false;
    return true;
}

static size_t finite_bounds;

static void check_bound(Program *program, const Terms *terms, const double *values) {
    program_size_over_spread(program, terms);
    Range bound = program_bound(program);
    double rounding = 1e-9 * (1 + fabs(bound.least) + fabs(bound.greatest));
    finite_bounds += isfinite(rounding);
    for (size_t i = 0; isfinite(rounding) && i < ITEMS; i++)
        assert_true(values[i] >= bound.least - rounding && values[i] <= bound.greatest + rounding);
}

/* Returns how many items were tame enough to compare. */
static size_t check_formula(const Kernels *kernels, Stream *stream, bool exact) {
    Arena arena = {0};
    int roots[ROOTS];
    Graph graph = random_graph(stream, exact, roots, &arena);
    Program *program = program_new(&graph, roots, ROOTS, USES_PARAMETERS, kernels);
    bool varies = graph.nodes[roots[0]].uses & USES_PARAMETERS;
    if (varies)
        program_add_single(program, 0);
    double points[ITEMS + 2][2], *values = ARENA_NEW(&arena, double, (size_t)graph.count);
    for (size_t i = 0; i < ITEMS + 2; i++)
        for (size_t k = 0; k < 2; k++)
            points[i][k] = exact ? below(stream, 7) - 3 : 3 * stream_uniform(stream) - 1;
    /* Half the time the second site keeps the first input, and what depends on that alone is not found again. */
    if (below(stream, 2))
        points[ITEMS + 1][0] = points[ITEMS][0];
    Terms terms = program_new_terms(program, ITEMS);
    program_hoist(program, points[0], 1, 2, &terms);
    size_t compared = 0;
    for (size_t site = ITEMS; site < ITEMS + 2; site++) {
        float singles[ITEMS] = {0};
        program_fix(program, points[site]);
        if (varies)
            program_run_single(program, &terms, 0, ITEMS, singles);
        const Column *columns = program_run(program, &terms, 0, ITEMS);
        if (varies)
            check_bound(program, &terms, columns[0].values);
        for (size_t i = 0; i < ITEMS; i++) {
            graph_evaluate(&graph, points[site], points[i], values);
            if (!is_tame(&graph, values, exact))
                continue;
            compared++;
            for (int r = 0; r < ROOTS; r++)
                assert_true(fabs(columns[r].values[i] - values[roots[r]]) <= (exact ? 0 : 1e-11));
            /* A negative base has no power in single precision. */
            if (varies && (exact || !isnan(singles[i])))
                assert_true(fabs(singles[i] - values[roots[0]]) <= (exact ? 0 : 1e-3));
        }
    }
    deallocate(terms.values);
    program_free(program);
    arena_free(&arena);
    return compared;
}

static void programs_agree_with_graphs(void **state) {
    (void)state;
    KernelLevel best = KERNEL_SCALAR;
    Error error;
    assert_true(kernel_level_available(&best, &error));
    for (KernelLevel level = KERNEL_SCALAR; level <= best; level++) {
        Stream stream;
        stream_open(&stream, (StreamKey){1, 0}, "formulas", NULL);
        size_t compared[2] = {0, 0};
        for (int f = 0; f < FORMULAS; f++)
            compared[f % 2] += check_formula(kernels_for(level), &stream, f % 2);
        assert_true(compared[0] > (size_t)10 * FORMULAS && compared[1] > (size_t)10 * FORMULAS);
        assert_true(finite_bounds > FORMULAS / 10);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(programs_agree_with_graphs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
