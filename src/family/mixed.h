/* mixture(w1, RESPONSE, w2, RESPONSE, ...) */
#pragma once

#include "family/parts.h"

enum { MAX_MIXED_RESPONSES = MAX_FLAT_PARTS / 2 };

/* Of plain responses, all continuous or all discrete. Their weights must sum to 1. */
const Family *mixed_family(const PartPlace *parts, int count, Arena *arena);
