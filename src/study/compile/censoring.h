/* At an end of a censored response y has a chance, and elsewhere a density, and the one cannot be scored as the other.
 */
#pragma once

#include "study/study.h"

/* Refuses a truth and model, or members of a model, that are not censored at the same ends. The truth may be NULL. */
bool check_censoring(const Process *truth, const Model *model, Place place, Error *error);
