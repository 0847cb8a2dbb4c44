#include "dispatch/team.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "dispatch/mpi/messages.h"
#include "study/load.h"

enum { LONGEST_MESSAGE = 1 << 30, FINALIZE_SECONDS = 30 };

static bool is_one(const char *count) {
    return count && strcmp(count, "1") == 0;
}

/* A single task of srun does without MPI, which would abort under --mpi=pmi2, and in the second command of a shell
 * that srun started. */
static bool has_launcher(void) {
    if (getenv("OMPI_COMM_WORLD_SIZE"))
        return true;
    return (getenv("PMIX_RANK") || getenv("PMI_RANK")) && !is_one(getenv("SLURM_STEP_NUM_TASKS"));
}

static void find_tightest_machine(Team *team) {
    MPI_Comm neighbours;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &neighbours);
    MPI_Comm_size(neighbours, &team->machine_ranks);
    MPI_Comm_free(&neighbours);
    struct {
        double bytes_a_rank;
        int ranks;
    } machine = {team->machine_bytes / team->machine_ranks, team->machine_ranks};
    MPI_Allreduce(MPI_IN_PLACE, &machine, 1, MPI_DOUBLE_INT, MPI_MINLOC, MPI_COMM_WORLD);
    team->machine_ranks = machine.ranks;
    team->machine_bytes = machine.bytes_a_rank * machine.ranks;
}

static void await(MPI_Request *request) {
    for (double began = seconds_now(); !completed(request);)
        sleep_for(pause_after(began));
    MPI_Wait(request, MPI_STATUS_IGNORE);
}

bool team_join(Team *team, Error *error) {
    *team = team_of_one();
    team->launched = has_launcher();
    bool chosen = kernel_level_available(&team->kernel, error);
    if (!team->launched)
        return chosen;

    /* Only the first thread ever calls MPI. */
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &team->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &team->size);

    int own = chosen ? (int)team->kernel : -1, least = 0;
    MPI_Request request;
    MPI_Iallreduce(&own, &least, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
    await(&request);
    find_tightest_machine(team);
    if (least < 0)
        return chosen && fail(error, ERROR_INPUT, "ALBATROSS_KERNEL: another rank has a value that names no kernel");
    team->kernel = (KernelLevel)least;
    return true;
}

static void broadcast(void *bytes, size_t size) {
    for (size_t done = 0; done < size; done += LONGEST_MESSAGE) {
        MPI_Request request;
        MPI_Ibcast((char *)bytes + done, (int)smaller(size - done, LONGEST_MESSAGE), MPI_BYTE, MASTER, MPI_COMM_WORLD,
                   &request);
        await(&request);
    }
}

static uint64_t broadcast_number(uint64_t number) {
    broadcast(&number, sizeof number);
    return number;
}

static void send_text(const char *text, size_t size) {
    broadcast((void *)text, broadcast_number(size));
}

static const char *receive_text(Arena *arena, size_t *size) {
    *size = broadcast_number(0);
    char *text = ARENA_NEW(arena, char, *size + 1);
    broadcast(text, *size);
    return text;
}

void team_brief(Team *team, const Study *study, const StudyOptions *options) {
    team->briefed = true;
    if (!team->launched)
        return;
    broadcast_number(study->file_count);
    for (size_t i = 0; i < study->file_count; i++) {
        send_text(study->files[i].name, strlen(study->files[i].name));
        send_text(study->files[i].text, study->files[i].size);
    }
    broadcast_number(options->stress);
    const char *earlier = options->earlier_record ? options->earlier_record : "";
    send_text(earlier, strlen(earlier));
    broadcast_number(options->assignment_count);
    for (size_t i = 0; i < options->assignment_count; i++)
        send_text(options->assignments[i], strlen(options->assignments[i]));
}

Study *team_receive_study(Team *team) {
    team->briefed = true;
    size_t file_count = broadcast_number(0), ignored = 0;
    if (file_count == 0)
        return NULL;

    Arena arena = {0};
    SourceFile *files = ARENA_NEW(&arena, SourceFile, file_count);
    for (size_t i = 0; i < file_count; i++) {
        files[i].name = receive_text(&arena, &ignored);
        files[i].text = receive_text(&arena, &files[i].size);
    }
    bool stress = broadcast_number(0);
    const char *earlier = receive_text(&arena, &ignored);
    size_t count = broadcast_number(0);
    const char **assignments = ARENA_NEW(&arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        assignments[i] = receive_text(&arena, &ignored);

    Error error = {0};
    StudyOptions options = {.assignment_count = count,
                            .assignments = assignments,
                            .stress = stress,
                            .earlier_record = *earlier ? earlier : NULL};
    Study *study = study_from_files(files, file_count, &options, &error);
    arena_free(&arena);
    if (!study) {
        fprintf(stderr, "albatross: rank %d cannot read what the master could; is it another version?\n%s\n",
                team->rank, error.message);
        team_abort(team, ERROR_MACHINE);
    }
    return study;
}

/* A handler can reach nothing but a global. */
static volatile sig_atomic_t status_if_stalled;

/* The launcher ends every rank once one has gone without finalizing. */
static void leave_stalled_team(int signal_number) {
    static const char message[] = "albatross: a rank has stalled while leaving; the job ends without it, and no "
                                  "result is lost\n";
    (void)signal_number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _Exit(status_if_stalled);
}

void team_leave(Team *team) {
    if (!team->launched)
        return;
    fflush(stdout);
    /* MPI_Finalize waits for every rank, with no limit of its own. Workers may rightly wait long for the master. */
    if (team->rank == MASTER) {
        status_if_stalled = team->exit_status;
        signal(SIGALRM, leave_stalled_team);
        alarm(FINALIZE_SECONDS);
    }
    /* A study of no files tells the workers that there is nothing to do. */
    if (!team->briefed)
        broadcast_number(0);
    MPI_Finalize();
    alarm(0);
}

_Noreturn void team_exit(Team *team, int exit_status) {
    team_leave(team);
    fflush(stdout);
    _Exit(exit_status);
}

_Noreturn void team_abort(const Team *team, int exit_status) {
    fflush(stdout);
    if (team->launched)
        MPI_Abort(MPI_COMM_WORLD, exit_status);
    exit(exit_status);
}
