/* Makes one condition. */
#pragma once

#include "study/fields.h"

/* Each field has one value. With a `name` of NULL, the condition is named after its model. */
bool condition_make(Loader *loader, const char *name, Fields fields, Place place, Condition *condition);
