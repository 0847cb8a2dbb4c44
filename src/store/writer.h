/* Puts numbers into their places in a results file. It writes bytes at fixed offsets, without HDF5, so there is no
 * moment at which the file's structure is half changed. */
#pragma once

#include "store/reader.h"

/* How the inputs and parameters of a study, or of another file, line up with this file's. */
typedef struct {
    size_t width[AXIS_PROBE + 1];
    const size_t *position[AXIS_PROBE + 1]; /* in the file, for each of `width`; NULL where the two are the same */
} Columns;

/* The file must have all of the source's names. */
Columns columns_match(const Catalog *file, const Catalog *source, Arena *arena);

/* Where an experiment's numbers go. */
typedef struct {
    size_t condition;
    Span experiments;
} Rows;

typedef struct {
    const char *name; /* for messages */
    const Catalog *catalog;
    int descriptor;
    Offsets offsets;
    void *buffer;
    size_t capacity;
} Writer;

/* `reader` has `path` open, and must outlive the writer. Close the writer even if this fails. */
bool writer_open(Writer *writer, const char *path, const char *name, const Reader *reader, Error *error);
void writer_close(Writer *writer);

/* Sets `count` experiments from row `first` of the whole variable, across conditions, to NaN, or -1 for an index. */
bool writer_clear(Writer *writer, Variable variable, size_t first, size_t count, Error *error);
/* Each experiment's values start `pitch` doubles after the last one's. */
bool writer_put(Writer *writer, Variable variable, Rows rows, const double *values, size_t pitch,
                const Columns *columns, Error *error);
bool writer_put_probes(Writer *writer, size_t condition, const double *inputs, const Columns *columns, Error *error);

/* These two may be called from a second thread. `first` counts across conditions. */
bool writer_put_status(const Writer *writer, size_t first, size_t count, const uint8_t *status, Error *error);
bool writer_sync(const Writer *writer, Error *error);
