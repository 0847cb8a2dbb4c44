#include "dispatch/worker.h"

#include <stdio.h>

#include "dispatch/engine.h"
#include "dispatch/mpi/messages.h"
#include "process/signals.h"
#include "study/load.h"

enum { MAX_SENDS = 4 };

typedef struct {
    Engine *engine;
    size_t record_length;
    Report *sent[MAX_SENDS]; /* NULL for a free slot */
    MPI_Request *requests;
    size_t send_count;
    bool signalled, dismissed;
    double last_event;
} Worker;

static void tell_master(Tag tag) {
    MPI_Send(NULL, 0, MPI_BYTE, MASTER, (int)tag, MPI_COMM_WORLD);
}

static void receive_orders(Worker *worker) {
    MPI_Message message;
    MPI_Status envelope;
    while (!worker->dismissed && probe_message(MASTER, &message, &envelope)) {
        Order order;
        MPI_Mrecv(&order, sizeof order, MPI_BYTE, &message, MPI_STATUS_IGNORE);
        worker->last_event = seconds_now();
        worker->dismissed = envelope.MPI_TAG == TAG_DISMISSAL;
        if (worker->dismissed)
            engine_stop(worker->engine);
        else
            engine_order(worker->engine, order);
    }
}

static void retire_sends(Worker *worker) {
    for (int i = 0; i < MAX_SENDS; i++) {
        if (worker->sent[i] && completed(&worker->requests[i])) {
            deallocate(worker->sent[i]);
            worker->sent[i] = NULL;
            worker->send_count--;
        }
    }
}

/* A synchronous send, so that reports cannot pile up in the master's memory. */
static void send_report(Worker *worker, Report *report) {
    int slot = 0;
    while (worker->sent[slot])
        slot++;
    size_t words = report_words(report->capacity, report->finished.experiments.count, worker->record_length);
    MPI_Issend(report, (int)words, MPI_UINT64_T, MASTER, TAG_REPORT, MPI_COMM_WORLD, &worker->requests[slot]);
    worker->sent[slot] = report;
    worker->send_count++;
    worker->last_event = seconds_now();
}

/* Returns false when there is nothing more to do. */
static bool tend(Worker *worker) {
    receive_orders(worker);
    if (stop_requested() && !worker->signalled) {
        worker->signalled = true;
        engine_stop(worker->engine);
        tell_master(TAG_SIGNALLED);
    }
    retire_sends(worker);
    if (worker->send_count == report_allowance(MAX_SENDS, worker->record_length)) {
        sleep_for(pause_after(worker->last_event));
        return true;
    }
    bool idle = worker->dismissed && worker->send_count == 0;
    Report *report = engine_take(worker->engine, idle ? 0 : pause_after(worker->last_event));
    if (report)
        send_report(worker, report);
    return report || !idle;
}

void worker_serve(Team *team) {
    Study *study = team_receive_study(team);
    if (!study)
        return;
    Error error = {0};
    Worker worker = {.engine = engine_start(study, kernels_for(team->kernel), &error),
                     .record_length = record_layout(study).total,
                     .requests = NEW(MPI_Request, MAX_SENDS),
                     .last_event = seconds_now()};
    if (!worker.engine) {
        fprintf(stderr, "%s\n", error.message);
        team_abort(team, ERROR_MACHINE);
    }
    while (tend(&worker))
        continue;
    tell_master(TAG_FAREWELL);
    if (!engine_free(worker.engine))
        team_exit(team, 0);
    deallocate(worker.requests);
    study_free(study);
}
