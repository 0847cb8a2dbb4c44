/* at, best and average of a formula of parameters, written out over every candidate or point of the target. */
#pragma once

#include "study/compile/block.h"
#include "study/target.h"

typedef struct Domain {
    Points candidates;
    Rule target;
} Domain;

/* Of a condition that has its target and candidates. */
const Domain *domain_of(Loader *loader, const Condition *condition);

/* `value` and `second` are the call's compiled arguments; `second` is -1 for average. Inputs that are `kept`, which may
 * be NULL, stay inputs. Gives a node, or -1 after an error. */
int unroll(Block *block, Source call, int value, int second, const Domain *domain, const bool *kept);
