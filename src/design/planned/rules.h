/* What `allowed` says of trials that have not yet been made. */
#pragma once

#include "design/planned/problem.h"

typedef struct Rules Rules;

/* Refuses an `allowed` that cannot be worked out before the answers are known. */
bool rules_are_known_beforehand(const Condition *condition, Error *error);

/* NULL if there is no `allowed`; the other functions then allow everything. The posterior serves the protocol's other
 * lines. The problem's stock must have been taken. */
Rules *rules_new(const Problem *problem, Posterior *posterior);
void rules_free(Rules *rules);

/* May these cohorts follow the problem's past, in this order? */
bool rules_allow(Rules *rules, const CohortSchedule *schedule);

/* Fills which options are allowed after each number of the cohorts, from `least` to all, in a row for each number. */
void rules_openings(Rules *rules, const CohortSchedule *schedule, size_t least, size_t option_count, bool *open);
