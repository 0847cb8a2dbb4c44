/* Everything that a formula can call. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "formula/graph.h"
#include "stats/distribution.h"

typedef enum {
    ROLE_FUNCTION,
    ROLE_PRIOR,    /* a distribution of a parameter or input; two of them serve for y as well */
    ROLE_RESPONSE, /* a distribution of y alone */
    ROLE_BASIS,
} Role;

typedef struct {
    const char *name, *signature;
    int least, most; /* arguments */
    Role role;
    Operation operation;           /* ROLE_FUNCTION */
    DistributionKind distribution; /* ROLE_PRIOR */
} Callee;

/* NULL, with a suggestion in the error, if there is none. */
const Callee *callee_find(const char *name, size_t length, Place place, Error *error);
