/* What the experimenter may know of a condition. */
#pragma once

#include "study/study.h"

/* A copy with no truth, in which every input that only the truth sees is 0. */
Condition *blind_condition(const Condition *condition, Arena *arena);

/* These two give what they were given if every input is seen. */
const InputSpace *blind_space(const Condition *condition, const InputSpace *space, Arena *arena);
Points blind_points(const Condition *condition, Points points, Arena *arena);
void blind_input(const Condition *condition, const double *x, double *seen);
