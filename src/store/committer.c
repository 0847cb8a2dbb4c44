#include "store/committer.h"

#include <pthread.h>
#include <string.h>

#include "process/monitor.h"

static const double COMMIT_SECONDS = 1;
/* If a commit takes longer, results come faster than the disk takes them, and the producer is held back. */
static const double PATIENCE_SECONDS = 2;

typedef struct {
    size_t first, count;
} RowRun;

/* Statuses and checksums, end to end, for runs of adjacent rows. */
typedef struct {
    RowRun *runs;
    uint8_t *status;
    uint64_t *checksums;
    size_t run_count, run_capacity, count, status_capacity, checksum_capacity;
} Marks;

struct Committer {
    const Writer *writer;
    Watch *watch;
    Monitor monitor;
    Marks waiting;
    bool committing, hurried, finishing;
    double began; /* the latest commit */
    Error error;
};

static void add_mark(Marks *marks, size_t row, uint8_t status, uint64_t checksum) {
    marks->status = reserve(marks->status, &marks->status_capacity, marks->count + 1, sizeof status);
    marks->checksums = reserve(marks->checksums, &marks->checksum_capacity, marks->count + 1, sizeof checksum);
    marks->checksums[marks->count] = checksum;
    marks->status[marks->count++] = status;
    RowRun *last = marks->run_count > 0 ? &marks->runs[marks->run_count - 1] : NULL;
    if (last && last->first + last->count == row) {
        last->count++;
        return;
    }
    marks->runs = reserve(marks->runs, &marks->run_capacity, marks->run_count + 1, sizeof(RowRun));
    marks->runs[marks->run_count++] = (RowRun){row, 1};
}

static void free_marks(Marks *marks) {
    deallocate(marks->runs);
    deallocate(marks->status);
    deallocate(marks->checksums);
}

/* A checksum goes just before its status, so that a reader who sees the one finds the other, and a kill seldom parts
 * them. */
static bool write_marks(const Writer *writer, Watch *watch, const Marks *marks, Error *error) {
    if (!writer_sync(writer, error) || !watch_check_contents(watch, error) || !watch_check_last_mark(watch, error))
        return false;
    size_t done = 0;
    for (const RowRun *run = marks->runs; run < marks->runs + marks->run_count; done += run->count, run++) {
        if (!writer_put_checksums(writer, run->first, run->count, marks->checksums + done, error) ||
            !writer_put_status(writer, run->first, run->count, marks->status + done, error))
            return false;
        watch_note_mark(watch, run->first);
    }
    return writer_sync(writer, error);
}

/* Called, and returns, inside the monitor. */
static void commit(Committer *committer) {
    Marks marks = committer->waiting;
    committer->waiting = (Marks){0};
    committer->committing = true;
    committer->began = seconds_now();
    monitor_leave(&committer->monitor);

    Error error = {0};
    write_marks(committer->writer, committer->watch, &marks, &error);
    free_marks(&marks);

    monitor_enter(&committer->monitor);
    committer->error = error;
    committer->committing = false;
    monitor_wake(&committer->monitor);
}

/* Stops for good at a failure: a later sync may succeed although the rows were lost. */
static void *keep_committing(void *context) {
    Committer *committer = context;
    monitor_enter(&committer->monitor);
    while (committer->error.kind == ERROR_NONE && (!committer->finishing || committer->waiting.count > 0)) {
        double delay = committer->hurried ? 0 : committer->began + COMMIT_SECONDS - seconds_now();
        if (committer->waiting.count == 0)
            monitor_wait(&committer->monitor, COMMIT_SECONDS);
        else if (delay > 0)
            monitor_wait(&committer->monitor, delay);
        else
            commit(committer);
    }
    monitor_leave(&committer->monitor);
    return NULL;
}

Committer *committer_start(const Writer *writer, Watch *watch, Error *error) {
    Committer *committer = NEW(Committer, 1);
    committer->writer = writer;
    committer->watch = watch;
    if (monitor_start(&committer->monitor, keep_committing, committer, error))
        return committer;
    deallocate(committer);
    return NULL;
}

bool committer_add(Committer *committer, FileRows rows, const uint8_t *status, const uint64_t *checksums,
                   Error *error) {
    Span all = catalog_span(committer->writer->catalog), positions = span_positions(all, rows.experiments);
    monitor_enter(&committer->monitor);
    if (committer->waiting.count == 0)
        monitor_wake(&committer->monitor);
    for (size_t i = 0; i < positions.count; i++)
        add_mark(&committer->waiting, rows.condition * all.count + span_at(positions, i), status[i], checksums[i]);
    while (committer->committing && seconds_now() > committer->began + PATIENCE_SECONDS)
        monitor_wait(&committer->monitor, PATIENCE_SECONDS);
    bool sound = committer->error.kind == ERROR_NONE;
    if (!sound)
        *error = committer->error;
    monitor_leave(&committer->monitor);
    return sound;
}

void committer_hurry(Committer *committer) {
    monitor_enter(&committer->monitor);
    committer->hurried = true;
    monitor_wake(&committer->monitor);
    monitor_leave(&committer->monitor);
}

bool committer_finish(Committer *committer, Error *error) {
    monitor_enter(&committer->monitor);
    committer->hurried = committer->finishing = true;
    monitor_wake(&committer->monitor);
    monitor_leave(&committer->monitor);
    monitor_join(&committer->monitor);

    bool sound = committer->error.kind == ERROR_NONE;
    if (!sound)
        *error = committer->error;
    free_marks(&committer->waiting);
    deallocate(committer);
    return sound;
}
