/* The information in a schedule if the posterior is about normal. */
#pragma once

#include "design/planned/rules.h"

/* It averages over at most `most_draws` of the problem's draws. It lasts as long as the arena. */
Criterion *laplace_new(const Problem *problem, size_t most_draws, Arena *arena);

/* Puts first whichever cohort adds most to those before it, unless the rules forbid that order. */
void laplace_order(Criterion *criterion, Rules *rules, CohortSchedule *schedule);
