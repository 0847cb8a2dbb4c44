/* Entropies of chances, in nats, where 0 × log 0 is 0. */
#pragma once

#include <math.h>

static inline double surprise(double chance) {
    return chance > 0 ? -chance * log(chance) : 0;
}

static inline double binary_entropy(double chance) {
    return surprise(chance) + (chance < 1 ? -(1 - chance) * log1p(-chance) : 0);
}
