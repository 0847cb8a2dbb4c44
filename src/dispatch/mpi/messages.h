/* What the master and the workers must agree on. */
#pragma once

#include <mpi.h>

#include "dispatch/pause.h"

enum { MASTER = 0 };

typedef enum {
    TAG_ORDER,     /* to a worker */
    TAG_DISMISSAL, /* to a worker: the last that it gets */
    TAG_REPORT,    /* to the master */
    TAG_SIGNALLED, /* to the master: this worker was asked to stop */
    TAG_FAREWELL,  /* to the master: the last from this worker */
} Tag;

/* Open MPI's probe looks first and makes progress after, so one alone misses what came during the sleep. */
static inline bool probe_message(int source, MPI_Message *message, MPI_Status *envelope) {
    int found = 0;
    for (int attempt = 0; attempt < 2 && !found; attempt++)
        MPI_Improbe(source, MPI_ANY_TAG, MPI_COMM_WORLD, &found, message, envelope);
    return found;
}

static inline bool completed(MPI_Request *request) {
    int done = 0;
    MPI_Test(request, &done, MPI_STATUS_IGNORE);
    return done;
}
