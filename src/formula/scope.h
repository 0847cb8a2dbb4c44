/* The names that formulas may use, and the compiling of formulas into graph nodes. */
#pragma once

#include "formula/builder.h"
#include "formula/syntax.h"

typedef struct {
    const char *name;
    const char *what; /* such as "an input" */
    int node;         /* -1 until it is defined */
} Binding;

/* The columns of a table: not in scope, but what an unknown name may have been meant as. */
typedef struct {
    const char *file;
    const char *const *names;
    size_t count;
} Hint;

typedef struct Scope Scope;

/* Gives a term's node, or -1 after an error, or NOT_SPECIAL to leave a name or call to the scope. */
typedef int SpecialTerm(Scope *scope, const Formula *formula, int term, Error *error);
enum { NOT_SPECIAL = -2 };

/* Starts zeroed. */
struct Scope {
    SpecialTerm *special; /* NULL, or what a truth, model or design adds to plain formulas */
    Builder builder;
    Index names;
    Binding *bindings;
    size_t capacity;
    Hint hints[2];
    size_t hint_count;
};

bool is_reserved(const char *name);
/* Refuses what cannot be the name of a definition or an input. */
bool name_check(const char *name, Place place, Error *error);

/* Refuses a name that is taken, in any letter case. The name must outlive the scope. */
bool scope_declare(Scope *scope, Binding binding, Place place, Error *error);
/* Gives a declared name its node. */
void scope_define(Scope *scope, const char *name, int node);

/* The node of one term of a formula, or -1 after an error. */
int scope_compile(Scope *scope, const Formula *formula, int term, Error *error);
/* The same for a term that must be a finite constant. `what` names it in a message. */
bool scope_constant(Scope *scope, const Formula *formula, int term, const char *what, double *value, Error *error);
void scope_free(Scope *scope);
