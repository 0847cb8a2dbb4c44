#include "dispatch/master.h"

#include <stdio.h>

#include "dispatch/engine.h"
#include "dispatch/pause.h"
#include "dispatch/workers.h"
#include "process/signals.h"

/* With more ranks than this, the master's core is worth more for serving them than for computing. */
enum { MOST_RANKS_TO_COMPUTE = 32 };
/* mpirun follows TERM with KILL after a second. */
static const double GRACE_SECONDS = 0.4;
/* How long workers are given to leave, and those that were overdue. */
static const double LEAVING_SECONDS = 20, OVERDUE_LEAVING_SECONDS = 3;
static const double LONE_PAUSE_SECONDS = 0.05, OVERDUE_CHECK_SECONDS = 0.25;

/* The schedule's ranks below `engine_count` are the master's own engines, and the others are workers. */
struct Master {
    Team *team;
    Schedule *schedule;
    Workers *workers;
    Engine **engines;
    int engine_count, first_rank, rank_count; /* the first that computes, and all */
    int turn;
    bool dismissed, stopping, drained;
    double last_event, deadline, overdue_check_due;
};

static bool deal(Master *master, int rank) {
    Order order;
    if (master->dismissed || !schedule_deal(master->schedule, rank, &order))
        return false;
    if (rank < master->engine_count)
        engine_order(master->engines[rank], order);
    else
        workers_order(master->workers, rank, order);
    return true;
}

static void deal_to_all(Master *master) {
    for (int round = 0; round < MAX_ORDERS; round++)
        for (int rank = master->first_rank; rank < master->rank_count; rank++)
            if (!schedule_is_overdue(master->schedule, rank))
                deal(master, rank);
}

/* False if one is deep in a step, and so cannot be freed. */
static bool free_engines(Master *master) {
    while (master->engine_count > 0)
        if (!engine_free(master->engines[--master->engine_count]))
            return false;
    deallocate(master->engines);
    return true;
}

static bool start_engines(Master *master, const Study *study, int count, Error *error) {
    master->engines = NEW(Engine *, count);
    for (; master->engine_count < count; master->engine_count++) {
        master->engines[master->engine_count] = engine_start(study, kernels_for(master->team->kernel), error);
        if (!master->engines[master->engine_count])
            return false;
    }
    return true;
}

Master *master_start(Team *team, int threads, const Study *study, const StudyOptions *options, Schedule *schedule,
                     Error *error) {
    bool computes = team->size <= MOST_RANKS_TO_COMPUTE;
    Master *master = NEW(Master, 1);
    *master = (Master){.team = team,
                       .schedule = schedule,
                       .first_rank = computes ? 0 : 1,
                       .rank_count = team->size * threads,
                       .last_event = seconds_now()};
    if (!start_engines(master, study, computes ? threads : 0, error)) {
        free_engines(master);
        deallocate(master);
        return NULL;
    }
    team_brief(team, study, options);
    master->workers = workers_new(team, record_layout(study).total);
    deal_to_all(master);
    return master;
}

static void dismiss(Master *master) {
    if (master->dismissed)
        return;
    master->dismissed = true;
    master->last_event = seconds_now();
    master->deadline = master->last_event + GRACE_SECONDS;
    for (int i = 0; i < master->engine_count; i++)
        engine_stop(master->engines[i]);
    workers_dismiss(master->workers);
}

void master_stop(Master *master) {
    master->stopping = true;
    dismiss(master);
}

bool master_stopping(const Master *master) {
    return master->stopping;
}

bool master_active(const Master *master) {
    return !master->dismissed || !master->drained ||
           (workers_awaited(master->workers) && seconds_now() < master->deadline);
}

/* The engines take turns, so that none starves. */
static Report *own_report(Master *master, int *rank) {
    Report *report = NULL;
    for (int i = 0; i < master->engine_count && !report; i++) {
        *rank = master->turn = (master->turn + 1) % master->engine_count;
        report = engine_take(master->engines[*rank], 0);
    }
    master->drained = master->dismissed && !report;
    return report;
}

static double pause_length(const Master *master) {
    if (workers_awaited(master->workers))
        return pause_after(master->last_event);
    if (master->dismissed)
        return 0;
    return master->engine_count > 1 ? pause_after(master->last_event) : LONE_PAUSE_SECONDS;
}

/* A report of the first engine ends the pause early. */
static Report *pause_for_report(Master *master, int *rank) {
    *rank = 0;
    if (master->engine_count > 0)
        return engine_take(master->engines[0], pause_length(master));
    sleep_for(pause_length(master));
    return NULL;
}

static void relieve_overdue_ranks(Master *master) {
    if (master->dismissed || seconds_now() < master->overdue_check_due)
        return;
    master->overdue_check_due = seconds_now() + OVERDUE_CHECK_SECONDS;
    if (schedule_take_back_overdue(master->schedule, master->first_rank))
        deal_to_all(master);
}

Report *master_next(Master *master) {
    if (workers_listen(master->workers))
        master->last_event = seconds_now();
    if (stop_requested() || workers_signalled(master->workers))
        master_stop(master);
    int rank = 0;
    Report *report = own_report(master, &rank);
    if (!report)
        report = workers_take(master->workers, &rank);
    if (!report)
        report = pause_for_report(master, &rank);
    if (!report) {
        relieve_overdue_ranks(master);
        return NULL;
    }

    if (master->engine_count > 1)
        master->last_event = seconds_now();
    schedule_note(master->schedule, rank, report);
    while (deal(master, rank))
        continue;
    ExperimentCounts counts = schedule_counts(master->schedule);
    if (counts.earlier + counts.finished == counts.total)
        dismiss(master);
    return report;
}

static double leaving_seconds(const Master *master) {
    for (int rank = 1; rank < master->team->size; rank++)
        if (!workers_said_farewell(master->workers, rank) && !schedule_is_overdue(master->schedule, rank))
            return LEAVING_SECONDS;
    return OVERDUE_LEAVING_SECONDS;
}

static void name_silent_ranks(const Master *master) {
    for (int rank = 1; rank < master->team->size; rank++)
        if (!workers_said_farewell(master->workers, rank))
            fprintf(stderr, "albatross: rank %d has stopped answering%s; the job ends without it\n", rank,
                    schedule_is_overdue(master->schedule, rank) ? ", and its experiments went to other ranks" : "");
}

void master_finish(Master *master, int exit_status) {
    master->team->exit_status = exit_status;
    dismiss(master);
    for (double began = seconds_now(); workers_awaited(master->workers); deallocate(master_next(master))) {
        if (seconds_now() > began + leaving_seconds(master)) {
            name_silent_ranks(master);
            team_abort(master->team, exit_status);
        }
    }
    if (!free_engines(master))
        team_exit(master->team, exit_status);
    workers_free(master->workers);
    deallocate(master);
}
