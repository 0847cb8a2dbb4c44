/* Refuses a condition whose parts, each valid alone, do not go together. */
#pragma once

#include "study/settings.h"

/* `values` holds each setting as it was written, or NULL. */
bool checks_pass(Loader *loader, const Condition *condition, const Item *const *values);
