#include "store/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

enum { MOST_RESCUES = 1000 };

static struct stat facts_of(int descriptor) {
    struct stat facts = {0};
    fstat(descriptor, &facts);
    return facts;
}

Watch watch_start(const Output *output, const Writer *writer) {
    Watch watch = {.output = output, .writer = writer, .size = facts_of(writer->descriptor).st_size};
    watch.sealed = seal_read_end(writer->descriptor, &watch.seal);
    return watch;
}

static bool written_over(const Watch *watch, Error *error) {
    return fail(error, ERROR_MACHINE,
                "%s: was replaced during the run, by a program that wrote over it; the results that it held are lost",
                watch->output->name);
}

bool watch_check_contents(const Watch *watch, Error *error) {
    int descriptor = watch->writer->descriptor;
    SealEnd seal;
    bool same = watch->sealed ? seal_read_end(descriptor, &seal) && memcmp(&seal, &watch->seal, sizeof seal) == 0
                              : facts_of(descriptor).st_size == watch->size;
    return same || written_over(watch, error);
}

void watch_note_mark(Watch *watch, size_t row) {
    watch->last_mark = watch->writer->offsets.status + (off_t)row;
}

bool watch_check_last_mark(const Watch *watch, Error *error) {
    uint8_t status = STATUS_PENDING;
    return watch->last_mark == 0 ||
           (pread(watch->writer->descriptor, &status, 1, watch->last_mark) == 1 && status != STATUS_PENDING) ||
           written_over(watch, error);
}

static bool leads_to_file(const char *path, const Watch *watch) {
    struct stat named, held = facts_of(watch->writer->descriptor);
    return stat(path, &named) == 0 && named.st_dev == held.st_dev && named.st_ino == held.st_ino;
}

bool watch_has_name(const Watch *watch) {
    return leads_to_file(watch->output->name, watch);
}

/* NULL if it has none. NFS keeps a removed file under a hidden name, but only until it is closed. */
static const char *present_name(const Watch *watch, Arena *arena) {
    char *path = ARENA_NEW(arena, char, PATH_MAX + 1);
    bool named = readlink(arena_format(arena, "/proc/self/fd/%d", watch->writer->descriptor), path, PATH_MAX) > 0;
    return named && leads_to_file(path, watch) && !starts_with(basename(path), ".nfs") ? path : NULL;
}

static bool copy_file(int from, int to, off_t size) {
    for (off_t done = 0; done < size;)
        if (sendfile(to, from, &done, (size_t)(size - done)) <= 0)
            return false;
    return fsync(to) == 0;
}

/* Under a name that nothing has yet. NULL, with errno set, if it fails. */
static const char *copy_beside(const Watch *watch, const char *stem, Arena *arena) {
    for (int number = 1; number <= MOST_RESCUES; number++) {
        const char *path = arena_format(arena, "%s.rescued-%d.h5", stem, number);
        int copy = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (copy < 0 && errno == EEXIST)
            continue;
        if (copy < 0)
            return NULL;
        bool copied = copy_file(watch->writer->descriptor, copy, watch->size);
        if (close(copy) == 0 && copied)
            return path;
        unlink(path);
        return NULL;
    }
    return NULL;
}

bool watch_rescue(const Watch *watch, Error *error) {
    Arena arena = {0};
    const char *name = watch->output->name, *path = present_name(watch, &arena), *fate = "moved";
    if (!path) {
        fate = access(name, F_OK) == 0 ? "replaced" : "removed";
        path = copy_beside(watch, watch->output->path, &arena);
    }
    if (!path) /* its folder may have gone with it */
        path = copy_beside(watch, basename(name), &arena);
    if (path)
        fail(error, ERROR_MACHINE, "%s: was %s during the run; the results are in %s, and -o with that name carries on",
             name, fate, path);
    else
        fail(error, ERROR_MACHINE, "%s: was %s during the run, and its results are lost: cannot copy them: %s", name,
             fate, strerror(errno));
    arena_free(&arena);
    return false;
}
