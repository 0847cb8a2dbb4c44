#include "dispatch/master.h"

#include <stdlib.h>

#include "base/signals.h"
#include "dispatch/engine.h"
#include "dispatch/messages.h"
#include "study/load.h"

enum {
    /* With more ranks than this, the master's core is worth more for serving them than for computing. */
    MOST_RANKS_TO_COMPUTE = 32,
    MAX_RECEIVES = 16,
};
/* mpirun follows TERM with KILL after a second. */
static const double GRACE_SECONDS = 0.4, LEAVING_SECONDS = 20, LONE_PAUSE_SECONDS = 0.05;

typedef struct {
    Report *report; /* NULL for a free slot */
    int rank;
    MPI_Request request;
} Receive;

struct Master {
    Team *team;
    Schedule *schedule;
    Engine *engine; /* NULL if the master does not compute */
    Receive receives[MAX_RECEIVES];
    size_t receive_count, most_receives;
    int workers; /* that have not said farewell */
    size_t turn;
    bool dismissed, stopping, drained;
    double last_event, deadline;
};

static bool deal(Master *master, int rank) {
    Order order;
    if (master->dismissed || (rank == MASTER && !master->engine) || !schedule_deal(master->schedule, rank, &order))
        return false;
    if (rank == MASTER)
        engine_order(master->engine, order);
    else /* small enough to be sent without waiting for the worker */
        MPI_Send(&order, sizeof order, MPI_BYTE, rank, TAG_ORDER, MPI_COMM_WORLD);
    return true;
}

Master *master_start(Team *team, const Study *study, const StudyOptions *options, Schedule *schedule, Error *error) {
    bool computes = team->size <= MOST_RANKS_TO_COMPUTE;
    Engine *engine = computes ? engine_start(study, kernels_for(team->kernel), error) : NULL;
    if (computes && !engine)
        return NULL;
    team_brief(team, study, options);
    Master *master = NEW(Master, 1);
    *master = (Master){.team = team,
                       .schedule = schedule,
                       .engine = engine,
                       .most_receives = report_allowance(MAX_RECEIVES, record_layout(study).total),
                       .workers = team->size - 1,
                       .last_event = seconds_now()};
    for (int round = 0; round < MAX_ORDERS; round++)
        for (int rank = 0; rank < team->size; rank++)
            deal(master, rank);
    return master;
}

static void dismiss(Master *master) {
    if (master->dismissed)
        return;
    master->dismissed = true;
    master->last_event = seconds_now();
    master->deadline = master->last_event + GRACE_SECONDS;
    if (master->engine)
        engine_stop(master->engine);
    for (int rank = 1; rank < master->team->size; rank++)
        send_word(rank, TAG_DISMISSAL);
}

void master_stop(Master *master) {
    master->stopping = true;
    dismiss(master);
}

bool master_stopping(const Master *master) {
    return master->stopping;
}

static bool awaits_workers(const Master *master) {
    return master->workers > 0 || master->receive_count > 0;
}

bool master_active(const Master *master) {
    return !master->dismissed || !master->drained || (awaits_workers(master) && seconds_now() < master->deadline);
}

static void begin_receive(Master *master, MPI_Message *message, const MPI_Status *envelope) {
    int words = 0;
    MPI_Get_count(envelope, MPI_UINT64_T, &words);
    Receive *receive = master->receives;
    while (receive->report)
        receive++;
    receive->report = report_allocate((size_t)words);
    receive->rank = envelope->MPI_SOURCE;
    MPI_Imrecv(receive->report, words, MPI_UINT64_T, message, &receive->request);
    master->receive_count++;
}

static void accept_messages(Master *master) {
    MPI_Message message;
    MPI_Status envelope;
    /* A lone rank probes too: only then does Open MPI 5 notice that mpirun was killed, and end it. */
    while (master->team->launched && master->receive_count < master->most_receives &&
           probe_message(MPI_ANY_SOURCE, &message, &envelope)) {
        master->last_event = seconds_now();
        if (envelope.MPI_TAG == TAG_REPORT) {
            begin_receive(master, &message, &envelope);
            continue;
        }
        MPI_Mrecv(NULL, 0, MPI_BYTE, &message, MPI_STATUS_IGNORE);
        if (envelope.MPI_TAG == TAG_FAREWELL)
            master->workers--;
        else
            master_stop(master);
    }
}

/* The slots take turns, so that none starves when the master is the bottleneck. */
static Report *arrived_report(Master *master, int *rank) {
    for (int i = 0; i < MAX_RECEIVES && master->receive_count > 0; i++) {
        Receive *receive = &master->receives[master->turn++ % MAX_RECEIVES];
        if (receive->report && completed(&receive->request)) {
            Report *report = receive->report;
            *rank = receive->rank;
            receive->report = NULL;
            master->receive_count--;
            return report;
        }
    }
    return NULL;
}

static Report *own_report(Master *master, double seconds) {
    if (!master->engine && seconds > 0)
        sleep_for(seconds);
    Report *report = master->engine ? engine_take(master->engine, seconds) : NULL;
    master->drained = master->dismissed && !report;
    return report;
}

static double pause_length(const Master *master) {
    if (awaits_workers(master))
        return pause_after(master->last_event);
    return master->dismissed ? 0 : LONE_PAUSE_SECONDS;
}

Report *master_next(Master *master) {
    if (stop_requested())
        master_stop(master);
    accept_messages(master);
    int rank = MASTER;
    Report *report = own_report(master, 0);
    if (!report)
        report = arrived_report(master, &rank);
    if (!report)
        report = own_report(master, pause_length(master));
    if (!report)
        return NULL;

    schedule_note(master->schedule, rank, report);
    while (deal(master, rank))
        continue;
    Headway headway = schedule_headway(master->schedule);
    if (headway.earlier + headway.finished == headway.total)
        dismiss(master);
    return report;
}

void master_finish(Master *master, int exit_status) {
    dismiss(master);
    for (double deadline = seconds_now() + LEAVING_SECONDS; awaits_workers(master);) {
        if (seconds_now() > deadline)
            team_abort(master->team, exit_status);
        free(master_next(master));
    }
    if (master->engine && !engine_free(master->engine))
        team_exit(master->team, exit_status);
    free(master);
}
