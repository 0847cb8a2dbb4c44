/* Notices when the output is moved, removed, replaced or written over while a run is filling it. */
#pragma once

#include "store/output.h"
#include "store/writer.h"

typedef struct {
    const Output *output;
    const Writer *writer;
    bool sealed;
    SealEnd seal;
    off_t size;
    off_t last_mark; /* where a status was last set; 0 before any */
} Watch;

/* The output and the writer must outlive it. */
Watch watch_start(const Output *output, const Writer *writer);

/* Fails if another file has been copied over this one, which must then not be written to. Quick, and safe from any
 * thread. */
bool watch_check_contents(const Watch *watch, Error *error);

/* These two, for the thread that sets statuses, catch an earlier copy of this same file. `row` counts across
 * conditions. */
void watch_note_mark(Watch *watch, size_t row);
bool watch_check_last_mark(const Watch *watch, Error *error);

/* Whether the output's name still leads to the file that is being written. */
bool watch_has_name(const Watch *watch);
/* Once it does not, and all is written: fails, saying where the results are. A file that has no name left is copied. */
bool watch_rescue(const Watch *watch, Error *error);
