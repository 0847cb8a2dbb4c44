/* A model of nested orders. */
#include "study/compile/compile.h"
#include "study/compile/priors.h"

enum { MAX_ORDER = 500 };

static bool refuse(Loader *loader, const Line *line, const char *expected) {
    return fail_at(loader->error, line->place, "%s must be %s, not '%s'", line->name, expected,
                   excerpt(line->value->text).text);
}

static bool read_basis(Loader *loader, Scope *scope, const Line *line, Nested *nested) {
    const Formula *formula = &line->parsed->formula;
    const Callee *callee = formula_callee(formula, formula->root);
    if (!callee || callee->role != ROLE_BASIS)
        return refuse(loader, line, "legendre(u) or fourier(u)");
    nested->basis = equal(callee->name, "legendre") ? BASIS_LEGENDRE : BASIS_FOURIER;
    nested->basis_place = line->place;
    nested->argument = scope_compile(scope, formula, formula->terms[formula->root].first, loader->error);
    return nested->argument >= 0;
}

static bool read_max_order(Loader *loader, Scope *scope, const Line *line, Nested *nested) {
    const Formula *formula = &line->parsed->formula;
    double order = 0;
    if (!scope_constant(scope, formula, formula->root, line->name, &order, loader->error) ||
        !check_whole(loader, order, line->name, 0, MAX_ORDER, line->place))
        return false;
    nested->max_order = (int)order;
    return true;
}

static bool read_order_prior(Loader *loader, const Line *line, Nested *nested) {
    static const char *const words[] = {[ORDER_PRIOR_UNIFORM] = "uniform", [ORDER_PRIOR_LOG_SQUARED] = "log_squared"};
    int word = value_word(loader, line->value, line->name, words, LENGTH(words));
    nested->order_prior = word == ORDER_PRIOR_LOG_SQUARED ? ORDER_PRIOR_LOG_SQUARED : ORDER_PRIOR_UNIFORM;
    return word >= 0;
}

static bool read_coefficient_variance(Loader *loader, Scope *scope, const Line *line, Nested *nested) {
    const Formula *formula = &line->parsed->formula;
    return scope_constant(scope, formula, formula->root, line->name, &nested->coefficient_variance, loader->error) &&
           (nested->coefficient_variance > 0 || refuse(loader, line, "above 0"));
}

static bool read_noise_variance(Loader *loader, Scope *scope, const Line *line, Nested *nested) {
    const Formula *formula = &line->parsed->formula;
    if (!is_prior(formula) || formula_callee(formula, formula->root)->distribution != DISTRIBUTION_INV_GAMMA)
        return refuse(loader, line, "inv_gamma(shape, scale)");
    Distribution prior;
    if (!prior_read(loader, scope, formula, false, &prior))
        return false;
    nested->noise_shape = prior.arguments[0];
    nested->noise_scale = prior.arguments[1];
    return true;
}

static bool read_definition(Loader *loader, Scope *scope, const Line *line) {
    const Formula *formula = &line->parsed->formula;
    if (is_prior(formula))
        return fail_at(loader->error, line->place, "a nested model cannot have parameters of its own, such as '%s'",
                       excerpt(line->name).text);
    int node = scope_compile(scope, formula, formula->root, loader->error);
    scope_define(scope, line->name, node);
    return node >= 0;
}

static bool read_line(Loader *loader, Scope *scope, const Line *line, Nested *nested) {
    if (line->kind == LINE_DEFINITION)
        return read_definition(loader, scope, line);
    switch (line->nested_key) {
    case NESTED_BASIS:
        return read_basis(loader, scope, line, nested);
    case NESTED_MAX_ORDER:
        return read_max_order(loader, scope, line, nested);
    case NESTED_ORDER_PRIOR:
        return read_order_prior(loader, line, nested);
    case NESTED_COEFFICIENT_VARIANCE:
        return read_coefficient_variance(loader, scope, line, nested);
    default:
        return read_noise_variance(loader, scope, line, nested);
    }
}

const Nested *compile_nested(Loader *loader, const Spec *spec, const InputNames *inputs) {
    Nested *nested = ARENA_NEW(loader->arena, Nested, 1);
    Scope scope = {0};
    bool done = declare_names(loader, &scope, spec, inputs);
    for (size_t i = 0; done && i < spec->line_count; i++)
        done = read_line(loader, &scope, &spec->lines[i], nested);
    if (done)
        nested->graph = builder_extract(&scope.builder, &nested->argument, 1, loader->arena);
    scope_free(&scope);
    return done ? nested : NULL;
}
