/* What can be learnt of a condition before it runs. Takes a few milliseconds. */
#pragma once

#include "study/study.h"

enum { MAX_WARNINGS = 8 };

typedef struct {
    const char *method; /* such as "4000 particles" */
    size_t candidates;
    double bytes; /* of memory for one rank, at most */
    size_t warning_count;
    const char *warnings[MAX_WARNINGS];
} Plan;

/* Fails if prior draws show the truth or the model to be invalid, or if the condition needs too much memory. */
bool plan_condition(const Study *study, const Condition *condition, Arena *arena, Plan *plan, Error *error);
