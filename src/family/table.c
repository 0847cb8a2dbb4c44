#include "family/table.h"

#include "formula/responses.h"

#define DECLARATION(name, ...) extern const Family name##_family;
#define ADDRESS(name, ...) &name##_family,

EACH_RESPONSE(DECLARATION)

const Family *const families[] = {EACH_RESPONSE(ADDRESS) NULL};
