#include "dispatch/workers.h"

#include <string.h>

#include "dispatch/engine.h"
#include "dispatch/mpi/messages.h"

enum { MAX_RECEIVES = 16 };
/* A report that takes longer to arrive no longer counts towards that limit, or a stopped worker could use it up. */
static const double STALL_SECONDS = 2;

typedef struct {
    Report *report;
    int rank;
    MPI_Request request;
    double began;
    bool stalled;
} Receive;

typedef struct {
    Order orders[MAX_ORDERS]; /* in turn; by the time that a place is used again, its order has arrived */
    size_t order_count;
    bool said_farewell;
} Peer;

struct Workers {
    const Team *team;
    Peer *peers; /* by rank */
    int present;
    bool signalled;
    Receive *receives;
    size_t receive_count, receive_capacity, stalled_count, most_receives;
};

Workers *workers_new(const Team *team, size_t record_length) {
    Workers *workers = NEW(Workers, 1);
    *workers = (Workers){.team = team,
                         .peers = NEW(Peer, team->size),
                         .present = team->size - 1,
                         .most_receives = report_allowance(MAX_RECEIVES, record_length)};
    return workers;
}

void workers_free(Workers *workers) {
    deallocate(workers->peers);
    deallocate(workers->receives);
    deallocate(workers);
}

static void post(const void *bytes, int size, int rank, Tag tag) {
    MPI_Request request;
    MPI_Isend(bytes, size, MPI_BYTE, rank, (int)tag, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request);
}

void workers_order(Workers *workers, int rank, Order order) {
    Peer *peer = &workers->peers[rank];
    Order *kept = &peer->orders[peer->order_count++ % MAX_ORDERS];
    *kept = order;
    post(kept, sizeof *kept, rank, TAG_ORDER);
}

void workers_dismiss(Workers *workers) {
    for (int rank = 1; rank < workers->team->size; rank++)
        post(NULL, 0, rank, TAG_DISMISSAL);
}

static void begin_receive(Workers *workers, MPI_Message *message, const MPI_Status *envelope) {
    int words = 0;
    MPI_Get_count(envelope, MPI_UINT64_T, &words);
    workers->receives =
        reserve(workers->receives, &workers->receive_capacity, workers->receive_count + 1, sizeof(Receive));
    Receive *receive = &workers->receives[workers->receive_count++];
    *receive =
        (Receive){.report = report_allocate((size_t)words), .rank = envelope->MPI_SOURCE, .began = seconds_now()};
    MPI_Imrecv(receive->report, words, MPI_UINT64_T, message, &receive->request);
}

bool workers_listen(Workers *workers) {
    MPI_Message message;
    MPI_Status envelope;
    bool heard = false;
    /* A lone rank probes too: only then does Open MPI 5 notice that mpirun was killed, and end it. */
    while (workers->team->launched && workers->receive_count - workers->stalled_count < workers->most_receives &&
           probe_message(MPI_ANY_SOURCE, &message, &envelope)) {
        heard = true;
        if (envelope.MPI_TAG == TAG_REPORT) {
            begin_receive(workers, &message, &envelope);
            continue;
        }
        MPI_Mrecv(NULL, 0, MPI_BYTE, &message, MPI_STATUS_IGNORE);
        if (envelope.MPI_TAG == TAG_FAREWELL) {
            workers->peers[envelope.MPI_SOURCE].said_farewell = true;
            workers->present--;
        } else {
            workers->signalled = true;
        }
    }
    return heard;
}

/* Oldest first, so that none starves when the master is the bottleneck. */
Report *workers_take(Workers *workers, int *rank) {
    for (size_t i = 0; i < workers->receive_count; i++) {
        Receive *receive = &workers->receives[i];
        if (completed(&receive->request)) {
            Report *report = receive->report;
            *rank = receive->rank;
            workers->stalled_count -= receive->stalled;
            memmove(receive, receive + 1, (--workers->receive_count - i) * sizeof *receive);
            return report;
        }
        if (!receive->stalled && seconds_now() > receive->began + STALL_SECONDS) {
            receive->stalled = true;
            workers->stalled_count++;
        }
    }
    return NULL;
}

bool workers_signalled(const Workers *workers) {
    return workers->signalled;
}

bool workers_awaited(const Workers *workers) {
    return workers->present > 0 || workers->receive_count > 0;
}

bool workers_said_farewell(const Workers *workers, int rank) {
    return workers->peers[rank].said_farewell;
}
