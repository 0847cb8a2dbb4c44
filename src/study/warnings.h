/* What a study may say, but seldom means. */
#pragma once

#include "study/fields.h"

/* `of_model` are the names that its formulas use. `inputs` is where the inputs were written. */
void warn_of_traps(Loader *loader, const Condition *condition, Names of_model, const Item *inputs);
