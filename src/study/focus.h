/* The quantity that a study is about. */
#pragma once

#include "study/compile/loader.h"

/* Finds it in the condition's model, and checks that the truth has it too. `name` may be NULL. */
bool focus_read(Loader *loader, const Item *name, Condition *condition);
