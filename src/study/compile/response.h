/* Compiles the line `y:` of a truth or model. */
#pragma once

#include "formula/scope.h"
#include "study/compile/loader.h"

/* Fills in the process's family, its count of arguments, and where they were written. `arguments` gets their nodes in
 * the scope, and has room for 2 × MAX_ARGUMENTS. The process must hold the parameters so far. */
bool response_compile(Loader *loader, Scope *scope, const Formula *formula, Place place, Process *process,
                      int *arguments);
