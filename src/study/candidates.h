/* The inputs that a design chooses from. */
#pragma once

#include "study/study.h"

/* In order, with the target's inputs as columns. A table's rows keep their numbers. */
Points candidates_build(const Condition *condition, Arena *arena);

/* How many candidates_build gives, without building them. */
size_t candidates_count(const Condition *condition);
