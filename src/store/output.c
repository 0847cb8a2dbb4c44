#include "store/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "process/monitor.h"
#include "store/catalog.h"
#include "store/seal.h"

enum { MOST_LINKS = 40 };
/* Ranks outlive a killed mpirun by a second, and the command that resumes their work may come at once. */
static const double LOCK_PATIENCE_SECONDS = 1.5, LOCK_PAUSE_SECONDS = 0.05;

SizeText size_text(double bytes) {
    static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB", "PB"};
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < LENGTH(units); unit++)
        bytes /= 1000;
    SizeText size;
    snprintf(size.text, sizeof size.text, "%.3g %s", bytes, units[unit]);
    return size;
}

/* Also to a file that does not exist yet, as when a link sends the results to a scratch disk. */
static const char *follow_links(const char *path, Arena *arena) {
    char target[PATH_MAX];
    ssize_t length = 0;
    for (int hop = 0; hop < MOST_LINKS && (length = readlink(path, target, sizeof target)) > 0; hop++)
        path = path_beside(path, arena_format(arena, "%.*s", (int)length, target), arena);
    return path;
}

/* Tasks of one srun that has no MPI each take themselves for the whole run, and meet only at the lock. Its holder
 * writes the name of the step there, and a task that finds its own step adds to that. NULL outside such a step. */
static const char *step_name(Arena *arena) {
    const char *tasks = getenv("SLURM_STEP_NUM_TASKS"), *job = getenv("SLURM_JOB_ID"), *step = getenv("SLURM_STEP_ID");
    if (!tasks || !job || !step || strcmp(tasks, "1") == 0)
        return NULL;
    return arena_format(arena, "%s.%s\n", job, step);
}

bool output_locate(Output *output, const char *name, Error *error) {
    *output = (Output){.name = name};
    Arena *arena = &output->arena;
    output->path = follow_links(name, arena);
    output->partial_path = arena_format(arena, "%s.partial", output->path);
    output->lock_path = arena_format(arena, "%s.lock", output->path);
    output->step = step_name(arena);
    output->folder = dirname(arena_format(arena, "%s", output->partial_path));

    struct stat facts;
    output->exists = stat(output->path, &facts) == 0;
    if (!output->exists && errno != ENOENT)
        return fail_at(error, (Place){name, 0}, "cannot use this name: %s", strerror(errno));
    if (output->exists && !S_ISREG(facts.st_mode))
        return fail_at(error, (Place){name, 0}, "the output must be an ordinary file, and this is %s",
                       S_ISDIR(facts.st_mode) ? "a folder" : "not one");
    if (stat(arena_format(arena, "%s/.", output->folder), &facts) != 0)
        return fail_at(error, (Place){name, 0}, "cannot use the folder %s: %s", output->folder, strerror(errno));
    return true;
}

static bool refuse_separate_tasks(const Output *output, Error *error) {
    return fail_at(error, (Place){output->name, 0},
                   "several tasks of one srun are each trying to write this file; add --mpi=pmix to srun, so that they "
                   "work together");
}

static bool is_held_by_own_step(const Output *output) {
    char holder[64] = "";
    return output->step && pread(output->lock, holder, sizeof holder - 1, 0) > 0 && starts_with(holder, output->step);
}

bool output_is_uncontested(const Output *output, Error *error) {
    struct stat lock;
    return !output->step || stat(output->lock_path, &lock) != 0 || (size_t)lock.st_size <= strlen(output->step) ||
           refuse_separate_tasks(output, error);
}

/* Its last holder may have removed the lock file between our opening and locking it. */
static bool lock_is_current(const Output *output) {
    struct stat held, named;
    return fstat(output->lock, &held) == 0 && stat(output->lock_path, &named) == 0 && held.st_ino == named.st_ino;
}

/* The lock is on a side file because, on NFS, any lock on the results would shut out their readers. */
bool output_lock(Output *output, Error *error) {
    for (double deadline = seconds_now() + LOCK_PATIENCE_SECONDS;; sleep_for(LOCK_PAUSE_SECONDS)) {
        output->lock = open(output->lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (output->lock < 0)
            return fail(error, ERROR_MACHINE, "%s: cannot write in the folder %s: %s", output->name, output->folder,
                        strerror(errno));
        /* Any other failure means a file system without locks, as some Lustre mounts are. It must still be usable. */
        bool taken = flock(output->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        if (!taken && lock_is_current(output))
            break;
        bool held_by_own_step = taken && is_held_by_own_step(output);
        if (held_by_own_step)
            (void)!pwrite(output->lock, "!", 1, (off_t)strlen(output->step));
        close(output->lock);
        if (held_by_own_step)
            return refuse_separate_tasks(output, error);
        if (seconds_now() > deadline)
            return fail_at(error, (Place){output->name, 0}, "another albatross is writing to this file");
    }
    if (output->step && ftruncate(output->lock, 0) == 0)
        (void)!pwrite(output->lock, output->step, strlen(output->step), 0);
    output->locked = true;
    unlink(output->partial_path);
    output->exists = access(output->path, F_OK) == 0;
    return true;
}

void output_release(Output *output) {
    if (output->locked) {
        unlink(output->lock_path);
        close(output->lock);
    }
    arena_free(&output->arena);
    *output = (Output){0};
}

/* Judged without HDF5, which cannot open a file that was cut short. */
static bool looks_like_results(int descriptor, size_t size) {
    static const char HDF5_SIGNATURE[] = "\x89HDF\r\n";
    enum { MOST_SEARCHED = 1 << 30 };
    if (size == 0 || seal_read_end(descriptor, &(SealEnd){0}))
        return true;
    size = smaller(size, MOST_SEARCHED);
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED)
        return false;
    bool ours = memcmp(bytes, HDF5_SIGNATURE, smaller(size, strlen(HDF5_SIGNATURE))) == 0 &&
                memmem(bytes, size, STATUS_LONG_NAME, strlen(STATUS_LONG_NAME));
    munmap(bytes, size);
    return ours;
}

bool output_may_be_discarded(const Output *output, Error *error) {
    if (!output->exists)
        return true;
    int descriptor = open(output->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_at(error, (Place){output->name, 0}, "cannot read: %s", strerror(errno));
    bool ours = looks_like_results(descriptor, (size_t)lseek(descriptor, 0, SEEK_END));
    close(descriptor);
    return ours || fail_at(error, (Place){output->name, 0},
                           "not a results file of albatross, so --overwrite leaves it alone; name another output with "
                           "-o, or remove it yourself");
}

bool output_has_room(const Output *output, double bytes, Error *error) {
    struct statvfs disk;
    if (statvfs(output->folder, &disk) == 0 && disk.f_blocks > 0) {
        double available = (double)disk.f_bavail * (double)disk.f_frsize;
        /* A full disk is the machine's failure, but a file larger than the whole disk is the study's. */
        if (bytes > available)
            return fail(error, (double)disk.f_blocks * (double)disk.f_frsize < bytes ? ERROR_INPUT : ERROR_MACHINE,
                        "%s: the output needs %s%s, but the disk has only %s free; free some space, or ask for fewer "
                        "experiments or a shorter `record`",
                        output->name, size_text(bytes).text, output->exists ? " beside the present file" : "",
                        size_text(available).text);
    }
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY && bytes > (double)limit.rlim_cur)
        return fail(error, ERROR_MACHINE, "%s: the output needs %s, but the file size limit (ulimit -f) is %s",
                    output->name, size_text(bytes).text, size_text((double)limit.rlim_cur).text);
    return true;
}

bool output_install(Output *output, Error *error) {
    struct stat replaced;
    if (stat(output->path, &replaced) == 0)
        chmod(output->partial_path, replaced.st_mode & ACCESSPERMS);
    if (rename(output->partial_path, output->path) != 0)
        return fail(error, ERROR_MACHINE, "%s: cannot write: %s", output->name, strerror(errno));
    output->exists = true;

    /* So that the new name outlasts a power cut, where the file system offers that. */
    int folder = open(output->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return true;
}
