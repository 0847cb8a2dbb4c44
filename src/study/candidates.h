/* The inputs that a design chooses from. */
#pragma once

#include "study/study.h"

/* Also the number of quantiles of a continuous input in a mapping of candidates. */
enum { DEFAULT_CANDIDATES = 101 };

/* In order, with the target's inputs as columns. A table's rows keep their numbers. */
Points candidates_build(const Condition *condition, Arena *arena);

/* How many candidates_build gives, without building them. */
size_t candidates_count(const Condition *condition);

/* Are they Sobol points, because crossing the inputs would give too many? */
bool candidates_are_scattered(const Condition *condition);

/* Refuses `repeats: false` with fewer candidates than steps. */
bool candidates_suffice(const Condition *condition, size_t count, size_t steps, Place place, Error *error);

/* How many rows of the target's table `holdout` keeps from the candidates. */
size_t holdout_count(const Condition *condition);
