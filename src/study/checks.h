/* Refuses a condition whose parts do not go together, or that is past a limit. */
#pragma once

#include "study/fields.h"

bool checks_pass(Loader *loader, const Condition *condition, Fields fields);
