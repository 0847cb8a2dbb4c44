/* Who does what next. It cuts the pending experiments into orders by their measured cost, and keeps a rank on one
 * condition for as long as that has work, since a simulator is dear to set up. */
#pragma once

#include "dispatch/report.h"
#include "store/store.h"

typedef struct Schedule Schedule;

/* `status` has a view for each of `condition_count` conditions, with NULL for one that is not to run. */
Schedule *schedule_new(Span experiments, const StatusView *status, size_t condition_count, int ranks, Arena *arena);

/* False if the rank has enough in hand, or nothing is left to deal. */
bool schedule_deal(Schedule *schedule, int rank, Order *order);
void schedule_note(Schedule *schedule, int rank, const Report *report);

typedef struct {
    uint64_t total, earlier, finished; /* experiments: asked for, finished before this run, and finished by it */
} Headway;

Headway schedule_headway(const Schedule *schedule);
/* The computing still to do, as a multiple of that done so far. NaN until something has been. */
double schedule_work_left(const Schedule *schedule);
