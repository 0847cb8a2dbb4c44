/* A formula as it was written, before its names mean anything. */
#pragma once

#include "base/text.h"
#include "formula/callee.h"
#include "formula/lexer.h"

enum { MAX_NESTING = 64 };

/* The first five are in rising order of precedence. */
typedef enum {
    TERM_COMPARISON,
    TERM_SUM,
    TERM_PRODUCT,
    TERM_NEGATION,
    TERM_POWER,
    TERM_NUMBER,
    TERM_NAME,
    TERM_CALL,
} TermKind;

/* A sum or product holds all its operands side by side, so that a tree is only as deep as the formula is nested, and
 * is safe to walk by recursion. */
typedef struct {
    TermKind kind;
    TokenKind joint; /* the operator between this operand and the one before it */
    int first, next; /* the first operand or argument, and the next one of the same parent; -1 for none */
    int count;       /* of a call's arguments, or of a name's bytes */
    union {
        double number;
        const char *name;
        const Callee *callee;
    };
} Term;

typedef struct {
    const char *text;
    Place place;
    const Term *terms;
    int count, root;
} Formula;

/* The text must outlive the formula. */
bool formula_parse(const char *text, Place place, Arena *arena, Formula *formula, Error *error);

/* What the whole of a term calls, if it is a call. */
static inline const Callee *formula_callee(const Formula *formula, int term) {
    return formula->terms[term].kind == TERM_CALL ? formula->terms[term].callee : NULL;
}

static inline bool term_is_named(const Term *term, const char *name) {
    return term->kind == TERM_NAME && strncmp(name, term->name, (size_t)term->count) == 0 && !name[term->count];
}

/* Does any part of it call a function of this role? */
bool formula_has_role(const Formula *formula, Role role);

/* Writes a term in the one spelling that all its layouts share. Stored results hold this text: never change it. */
void formula_write(const Formula *formula, int term, Text *text);
