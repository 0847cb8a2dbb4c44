/* Builds and improves a schedule, one cohort at a time, so that it always obeys the rules and the stock. */
#pragma once

#include "design/planned/rules.h"

/* The longest schedule that a depth-first search finds, with no regard to information. It draws on the stock. */
CohortSchedule exchange_start(Problem *problem, Rules *rules, Arena *arena);

typedef struct {
    int warm_passes;    /* in which a worse option may be taken, ever more seldom */
    size_t most_visits; /* to cohorts, after those passes */
} Effort;

void exchange_improve(Problem *problem, Rules *rules, Criterion *criterion, Effort effort, CohortSchedule *schedule);
