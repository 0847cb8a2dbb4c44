/* Compiles a design's lines into the condition's protocol. */
#pragma once

#include "study/compile/inputs.h"
#include "study/compile/meaning.h"
#include "study/designs/lines.h"

/* The condition must have its model, inputs and candidates. Fills in its design, protocol and cohort. */
bool design_compile(Loader *loader, const DesignLines *design, const InputNames *inputs, Condition *condition);

/* Adds what the study wrote of the design. A built-in design with no rules adds nothing. */
void design_add_meaning(Loader *loader, const DesignLines *design, const Condition *condition, EntryList *meaning);
