/* In place of mpi/, for a build without MPI: the team is always one process, and the master has no workers. */
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "dispatch/team.h"
#include "dispatch/worker.h"
#include "dispatch/workers.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

bool team_join(Team *team, Error *error) {
    *team = team_of_one();
    const char *ranks = getenv("OMPI_COMM_WORLD_SIZE");
    if (ranks && !equal(ranks, "1"))
        return fail(error, ERROR_INPUT, "albatross: built without MPI, so run it without mpirun; it uses every core");
    return kernel_level_available(&team->kernel, error);
}

void team_brief(Team *team, const Study *study, const StudyOptions *options) {}

void team_leave(Team *team) {}

_Noreturn void team_exit(Team *team, int exit_status) {
    fflush(stdout);
    _Exit(exit_status);
}

_Noreturn void team_abort(const Team *team, int exit_status) {
    exit(exit_status);
}

void worker_serve(Team *team) {}

Workers *workers_new(const Team *team, size_t record_length) {
    return NULL;
}

void workers_free(Workers *workers) {}

void workers_order(Workers *workers, int rank, Order order) {}

void workers_dismiss(Workers *workers) {}

bool workers_listen(Workers *workers) {
    return false;
}

Report *workers_take(Workers *workers, int *rank) {
    return NULL;
}

bool workers_signalled(const Workers *workers) {
    return false;
}

bool workers_awaited(const Workers *workers) {
    return false;
}

bool workers_said_farewell(const Workers *workers, int rank) {
    return true;
}
