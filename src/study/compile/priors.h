/* Turns a call such as normal(0, 10) into a checked distribution. */
#pragma once

#include "formula/scope.h"
#include "study/compile/loader.h"

enum { MAX_NODES = 10000000 };

/* Is the whole formula the distribution of a parameter or input? */
static inline bool is_prior(const Formula *formula) {
    const Callee *callee = formula_callee(formula, formula->root);
    return callee && callee->role == ROLE_PRIOR;
}

/* Arguments may use the scope's constants. An input may also be a mixture, or a constant. */
bool prior_read(Loader *loader, Scope *scope, const Formula *formula, bool is_input, Distribution *distribution);
