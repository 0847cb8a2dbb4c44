/* censored(RESPONSE, from, to): a continuous response whose values past an end are seen as that end. */
#pragma once

#include "family/family.h"

/* Its arguments are those of the response, and then the ends, which no parameter may move. */
const Family *censored_family(const Family *response, int argument_count, Arena *arena);
