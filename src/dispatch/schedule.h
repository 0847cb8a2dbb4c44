/* Who does what next. It cuts the pending experiments into orders by their measured cost, and deals them in rounds, so
 * that all conditions advance together. A rank here is any one engine: an MPI rank's, or one of a lone process's. */
#pragma once

#include "dispatch/report.h"
#include "store/store.h"

typedef struct Schedule Schedule;

/* `status` has a view for each of `condition_count` conditions, with NULL for one that is not to run. */
Schedule *schedule_new(Span experiments, const StatusView *status, size_t condition_count, int ranks, Arena *arena);

/* False if the rank has enough in hand, or nothing is left to deal. */
bool schedule_deal(Schedule *schedule, int rank, Order *order);
/* The first answer wins: experiments that another rank has reported get STATUS_PENDING in this report. */
void schedule_note(Schedule *schedule, int rank, Report *report);

/* If some rank from `first_rank` on is idle, makes the orders of overdue ranks available to deal again. Those ranks
 * keep them too. Returns whether there were any. */
bool schedule_take_back_overdue(Schedule *schedule, int first_rank);
/* Whether its orders were taken back, and it has not been heard from since. */
bool schedule_is_overdue(const Schedule *schedule, int rank);

typedef struct {
    uint64_t total, earlier, finished; /* experiments: asked for, finished before this run, and finished by it */
} ExperimentCounts;

ExperimentCounts schedule_counts(const Schedule *schedule);
/* The computing still to do, as a multiple of that done so far. NaN until something has been. */
double schedule_work_left(const Schedule *schedule);
