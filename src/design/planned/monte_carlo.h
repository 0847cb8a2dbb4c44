/* The information in a schedule by simulation, which assumes nothing of the posterior's shape. */
#pragma once

#include "design/planned/problem.h"

/* It simulates so many experiments, and finds their posteriors among the problem's draws. NULL if the schedule teaches
 * so much that those draws are too few. It lasts as long as the arena. */
Criterion *monte_carlo_new(const Problem *problem, const CohortSchedule *schedule, size_t experiments, Arena *arena);
