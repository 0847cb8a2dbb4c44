#include "language.h"

#include "formula/scope.h"

/* A formula of the input x and the parameters a and b. */
typedef struct {
    Arena arena;
    Error error;
    Formula formula;
    Graph graph;
    int root;
} Compiled;

static bool compile(const char *text, Compiled *compiled) {
    *compiled = (Compiled){.root = -1};
    Place place = {"study.yaml", 7};
    Scope scope = {0};
    const char *const names[] = {"a", "b", "x"};
    for (int i = 0; i < 3; i++) {
        int node = builder_variable(&scope.builder, i < 2 ? OP_PARAMETER : OP_INPUT, i % 2);
        assert_true(scope_declare(&scope, (Binding){names[i], "a definition", node}, place, &compiled->error));
    }
    if (formula_parse(text, place, &compiled->arena, &compiled->formula, &compiled->error))
        compiled->root = scope_compile(&scope, &compiled->formula, compiled->formula.root, &compiled->error);
    if (compiled->root >= 0)
        compiled->graph = builder_extract(&scope.builder, &compiled->root, 1, &compiled->arena);
    scope_free(&scope);
    return compiled->root >= 0;
}

/* At x = 3, a = 2 and b = -5. */
static double value_of(const char *text) {
    Compiled compiled;
    if (!compile(text, &compiled))
        fail_msg("%s", compiled.error.message);
    double *values = ARENA_NEW(&compiled.arena, double, (size_t)compiled.graph.count);
    graph_evaluate(&compiled.graph, (double[]){3}, (double[]){2, -5}, values);
    double value = values[compiled.root];
    arena_free(&compiled.arena);
    return value;
}

static void operators_bind_as_documented(void **state) {
    (void)state;
    const struct {
        const char *text;
        double value;
    } cases[] = {
        {"-x^2", -9},
        {"a^x^2", 512},
        {"a**-1", 0.5},
        {"x - a - b", 6},
        {"12/x/a", 2},
        {"1 + a*x", 7},
        {"x > a + 2", 0},
        {"x >= 3", 1},
        {"x != 3", 0},
        {"\u2212x", -3},
        {"1_000 + .5e1", 1005},
        {"min(x, a, b)", -5},
        {"- -x", 3},
        {"a*-x", -6},
        {"inv_logit(0*x)", 0.5},
        {"if(x > 0, a, log(b))", 2},
        {"sign(b)*abs(b)", -5},
        {"2^-a^2", 1.0 / 16},
        {"cos(pi)", -1},
        {"x\u00A0+ 1", 4},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_near(value_of(cases[i].text), cases[i].value, 0);
    assert_near(value_of("Phi(-10*x)"), 4.906713927148187e-198, 1e-12);
    assert_near(value_of("logistic(-200*x)"), exp(-600), 1e-15);
}

static void nan_is_never_hidden(void **state) {
    (void)state;
    const char *const cases[] = {"0*log(b)",      "log(b) < 1",       "min(1, log(b))",    "max(log(b), 1)",
                                 "sign(sqrt(b))", "if(log(b), 1, 1)", "if(log(-1), x, a)", "log(b) != 1"};
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_true(isnan(value_of(cases[i])));
}

static int node_count(const char *text) {
    Compiled compiled;
    assert_true(compile(text, &compiled));
    arena_free(&compiled.arena);
    return compiled.graph.count;
}

static void constants_fold_and_equal_parts_are_shared(void **state) {
    (void)state;
    assert_int_equal(node_count("sqrt(2*8) + exp(0)"), 1);
    assert_int_equal(node_count("if(2 > 1, 1*x^1 + 0, a*b)"), 1);
    assert_int_equal(node_count("exp(a*x) + exp(x*a)"), 5);
}

static void affine_means_are_found(void **state) {
    (void)state;
    const struct {
        const char *text;
        double offset, a, b;
    } affine[] = {
        {"1e20 + a + b*x^2", 1e20, 1, 9},
        {"-(a - 2*b + 1)/4*x", -0.75, -0.75, 1.5},
        {"if(x > 5, a*log(-x), b)", 0, 0, 1},
        {"a + a + exp(0*x)", 1, 2, 0},
        {"7", 7, 0, 0},
    };
    Compiled compiled;
    for (size_t i = 0; i < LENGTH(affine); i++) {
        assert_true(compile(affine[i].text, &compiled) && graph_is_affine(&compiled.graph, compiled.root));
        double slopes[2], *scratch = ARENA_NEW(&compiled.arena, double, 2 * (size_t)compiled.graph.count);
        assert_near(graph_affine_terms(&compiled.graph, compiled.root, (double[]){3}, 2, slopes, scratch),
                    affine[i].offset, 0);
        assert_true(slopes[0] == affine[i].a && slopes[1] == affine[i].b);
        arena_free(&compiled.arena);
    }
    const char *const curved[] = {"a*b", "x/a", "a^2", "abs(a)", "if(a > 0, a, b)", "x + exp(b)", "a*(x + a)"};
    for (size_t i = 0; i < LENGTH(curved); i++) {
        assert_true(compile(curved[i], &compiled) && !graph_is_affine(&compiled.graph, compiled.root));
        arena_free(&compiled.arena);
    }
}

static void assert_refused(const char *text, const char *cause) {
    Compiled compiled;
    assert_false(compile(text, &compiled));
    assert_mentions(compiled.error.message, "study.yaml:7: ");
    assert_mentions(compiled.error.message, cause);
    arena_free(&compiled.arena);
}

static void mistakes_are_named(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"2x", "operator such as * is missing"},
        {"(a + b", "closing bracket is missing"},
        {"a +", "value is missing"},
        {"a)", "unexpected ')'"},
        {"a = b", "=="},
        {"0 < x < 1", "chained"},
        {"sqr(x)", "did you mean 'sqrt'"},
        {"phi(x)", "did you mean 'Phi'"},
        {"A", "did you mean 'a'"},
        {"log(x, 2)", "takes 1 argument, not 2"},
        {"max()", "at least 2 arguments, not 0"},
        {"1,5", "no comma"},
        {"max(1,000, x)", "no comma"},
        {"1e999", "too large"},
        {"a \u00D7 b", "not ASCII"},
        {"2*normal(0, 1)", "is a distribution"},
        {"step", "reserved"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
}

static const char *repeated(const char *before, const char *after, int times, Arena *arena) {
    Text text = {0};
    for (int i = 0; i < 2 * times + 1; i++)
        text_add(&text, i < times ? before : i == times ? "x" : after);
    return text_keep(&text, arena);
}

static void depth_is_limited_and_length_is_not(void **state) {
    (void)state;
    Arena arena = {0};
    const char *const nestings[][2] = {{"(", ")"}, {"abs(", ")"}, {"-", ""}, {"", "^1"}, {"-(", ")"}};
    for (size_t i = 0; i < LENGTH(nestings); i++) {
        assert_near(value_of(repeated(nestings[i][0], nestings[i][1], 64, &arena)), 3, 0);
        assert_refused(repeated(nestings[i][0], nestings[i][1], 65, &arena), "limit is 64");
        assert_refused(repeated(nestings[i][0], nestings[i][1], 200000, &arena), "limit is 64");
    }
    assert_near(value_of(repeated("", "+a", 500000, &arena)), 1000003, 0);
    arena_free(&arena);
}

static void each_formula_has_one_spelling(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"((a+ b))+x", "a + b + x"},       {"a+(b+x)", "a + (b + x)"},
        {"(a*b) ** (2.0)", "(a*b)^2"},     {"-(x^2)", "-x^2"},
        {"(-x)^(-a)", "(-x)^-a"},          {"inv_logit( +1e2 )", "logistic(100)"},
        {"(a<b)==0.10", "(a < b) == 0.1"}, {"0.30000000000000004", "0.30000000000000004"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        Compiled compiled;
        Text text = {0};
        assert_true(compile(cases[i][0], &compiled));
        formula_write(&compiled.formula, compiled.formula.root, &text);
        assert_string_equal(text_keep(&text, &compiled.arena), cases[i][1]);
        arena_free(&compiled.arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_bind_as_documented),
        cmocka_unit_test(nan_is_never_hidden),
        cmocka_unit_test(constants_fold_and_equal_parts_are_shared),
        cmocka_unit_test(affine_means_are_found),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(depth_is_limited_and_length_is_not),
        cmocka_unit_test(each_formula_has_one_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
