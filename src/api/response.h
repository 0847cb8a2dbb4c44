/* Whether a real response is one that the model could give at all. */
#pragma once

#include "study/study.h"

/* Refuses a y that no parameters would allow at x, and says what is allowed. */
bool response_check(const Condition *condition, const double *x, double y, Error *error);
