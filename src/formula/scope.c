#include "formula/scope.h"

#include <math.h>

#include "base/nearest.h"
#include "base/number.h"
#include "base/text.h"

bool is_reserved(const char *name) {
    static const char *const reserved[] = {"y", "pi", "step", "inputs", "draws", "one_of", "nested", "target_weight"};
    for (size_t i = 0; i < LENGTH(reserved); i++)
        if (same_but_for_case(name, reserved[i]))
            return true;
    return false;
}

bool name_check(const char *name, Place place, Error *error) {
    if (!is_name(name))
        return fail_at(error, place, "'%s' cannot be a name: use ASCII letters, digits and _, and start with a letter",
                       excerpt(name).text);
    if (is_reserved(name))
        return fail_at(error, place, "the name '%s' is reserved, in any letter case; choose another", name);
    return true;
}

bool scope_declare(Scope *scope, Binding binding, Place place, Error *error) {
    scope->names.ignore_case = true;
    if (!index_add_new(&scope->names, binding.name)) {
        const Binding *other = &scope->bindings[index_find_name(&scope->names, binding.name)];
        if (equal(other->name, binding.name))
            return fail_at(error, place, "'%s' is already the name of %s", excerpt(binding.name).text, other->what);
        return fail_at(error, place, "'%s' differs only in letter case from '%s', which is %s",
                       excerpt(binding.name).text, excerpt(other->name).text, other->what);
    }
    scope->bindings = reserve(scope->bindings, &scope->capacity, scope->names.count, sizeof binding);
    scope->bindings[scope->names.count - 1] = binding;
    return true;
}

void scope_define(Scope *scope, const char *name, int node) {
    scope->bindings[index_find_name(&scope->names, name)].node = node;
}

static void refuse_name(const Scope *scope, const Term *term, Place place, Error *error) {
    Nearest nearest = nearest_to(term->name, (size_t)term->count);
    if (is_reserved(nearest.word.text) && !same_but_for_case(nearest.word.text, "pi")) {
        fail_at(error, place, "the name '%s' is reserved, and a formula cannot use it", nearest.word.text);
        return;
    }
    fail_at(error, place, "unknown name '%s'", nearest.word.text);
    for (size_t i = 0; i < scope->names.count; i++)
        nearest_consider(&nearest, scope->bindings[i].name);
    for (const Hint *hint = scope->hints; hint < scope->hints + scope->hint_count; hint++) {
        error_append(error, "%s a column of %s", hint == scope->hints ? ": it is not defined, nor" : ", nor",
                     hint->file);
        for (size_t i = 0; i < hint->count; i++)
            if (index_find_name(&scope->names, hint->names[i]) == NOT_FOUND)
                nearest_consider(&nearest, hint->names[i]);
    }
    nearest_consider(&nearest, term->count > 1 ? "pi" : "");
    nearest_suggest(&nearest, error);
}

static int compile_name(Scope *scope, const Term *term, Place place, Error *error) {
    size_t length = (size_t)term->count, found = index_find(&scope->names, term->name, length);
    if (length == 2 && starts_with(term->name, "pi"))
        return builder_constant(&scope->builder, M_PI);
    if (found == NOT_FOUND && length == 3 && starts_with(term->name, "inf"))
        return builder_constant(&scope->builder, INFINITY);
    if (found == NOT_FOUND && length == 4 && starts_with(term->name, "none"))
        return builder_constant(&scope->builder, NAN);
    if (found == NOT_FOUND || strncmp(scope->bindings[found].name, term->name, length) != 0) {
        refuse_name(scope, term, place, error);
        return -1;
    }
    const Binding *binding = &scope->bindings[found];
    if (binding->node < 0)
        fail_at(error, place, "'%s' is used before it is defined; a definition may use only those above it",
                excerpt(binding->name).text);
    return binding->node;
}

static int join(Builder *builder, TokenKind joint, int left, int right) {
    static const Operation operations[] = {
        [TOKEN_PLUS] = OP_ADD,
        [TOKEN_MINUS] = OP_SUBTRACT,
        [TOKEN_TIMES] = OP_MULTIPLY,
        [TOKEN_DIVIDE] = OP_DIVIDE,
        [TOKEN_POWER] = OP_POWER,
        [TOKEN_LESS] = OP_LESS,
        [TOKEN_LESS_EQUAL] = OP_LESS_EQUAL,
        [TOKEN_GREATER] = OP_LESS,
        [TOKEN_GREATER_EQUAL] = OP_LESS_EQUAL,
        [TOKEN_EQUAL] = OP_EQUAL,
        [TOKEN_NOT_EQUAL] = OP_NOT_EQUAL,
    };
    bool swap = joint == TOKEN_GREATER || joint == TOKEN_GREATER_EQUAL;
    return builder_apply(builder, operations[joint], swap ? right : left, swap ? left : right, -1);
}

/* Works from left to right through a chain of operators, or through the arguments of min or max. */
static int compile_chain(Scope *scope, const Formula *formula, const Term *chain, Error *error) {
    int result = scope_compile(scope, formula, chain->first, error);
    for (int i = formula->terms[chain->first].next; i >= 0 && result >= 0; i = formula->terms[i].next) {
        int operand = scope_compile(scope, formula, i, error);
        if (operand < 0)
            return -1;
        result = chain->kind == TERM_CALL
                     ? builder_apply(&scope->builder, chain->callee->operation, result, operand, -1)
                     : join(&scope->builder, formula->terms[i].joint, result, operand);
    }
    return result;
}

static int compile_operation(Scope *scope, const Formula *formula, Operation operation, int first, Error *error) {
    int operands[3] = {-1, -1, -1};
    for (int i = first, k = 0; i >= 0 && k < 3; i = formula->terms[i].next, k++) {
        operands[k] = scope_compile(scope, formula, i, error);
        if (operands[k] < 0)
            return -1;
    }
    return builder_apply(&scope->builder, operation, operands[0], operands[1], operands[2]);
}

static int compile_call(Scope *scope, const Formula *formula, const Term *call, Error *error) {
    const Callee *callee = call->callee;
    if (callee->role == ROLE_FUNCTION)
        return callee->most > callee->least ? compile_chain(scope, formula, call, error)
                                            : compile_operation(scope, formula, callee->operation, call->first, error);
    static const char *const causes[] = {
        [ROLE_PRIOR] =
            "is a distribution, so it cannot be part of a formula; give it a name of its own, and use the name",
        [ROLE_RESPONSE] = "can only be the distribution of y",
        [ROLE_BASIS] = "can only be the basis of a nested model",
        [ROLE_HISTORY] = "can be used only in a design, or in a truth or model that has a line for y",
        [ROLE_CANDIDATES] = "can be used only in a design, or in a truth or model that has a line for y",
        [ROLE_DESIGN] = "can be used only in a design, or in 'allowed', 'stop' and 'abandon'",
    };
    fail_at(error, formula->place, "in '%s': %s() %s", excerpt(formula->text).text, callee->name, causes[callee->role]);
    return -1;
}

int scope_compile(Scope *scope, const Formula *formula, int term, Error *error) {
    const Term *at = &formula->terms[term];
    int special = scope->special && at->kind >= TERM_NAME ? scope->special(scope, formula, term, error) : NOT_SPECIAL;
    if (special != NOT_SPECIAL)
        return special;
    switch (at->kind) {
    case TERM_NUMBER:
        return builder_constant(&scope->builder, at->number);
    case TERM_NAME:
        return compile_name(scope, at, formula->place, error);
    case TERM_CALL:
        return compile_call(scope, formula, at, error);
    case TERM_NEGATION:
        return compile_operation(scope, formula, OP_NEGATE, at->first, error);
    default:
        return compile_chain(scope, formula, at, error);
    }
}

bool scope_constant(Scope *scope, const Formula *formula, int term, const char *what, double *value, Error *error) {
    int number = scope_compile(scope, formula, term, error);
    if (number < 0)
        return false;
    const Node *node = &scope->builder.nodes[number];
    *value = node->constant;
    if (node->uses == 0 && isfinite(*value))
        return true;
    Text written = {0};
    formula_write(formula, term, &written);
    fail_at(error, formula->place, "in '%s': %s must be a finite constant, but %s ", excerpt(formula->text).text, what,
            excerpt(written.bytes).text);
    deallocate(written.bytes);
    if (node->uses == 0)
        return error_append(error, "is %s", number_text(*value).text);
    return error_append(error, "depends on %s",
                        node->uses & USES_PARAMETERS ? "a parameter" : "an input, or on the trial");
}

void scope_free(Scope *scope) {
    builder_free(&scope->builder);
    index_free(&scope->names);
    deallocate(scope->bindings);
    *scope = (Scope){0};
}
