/* Puts numbers into their places in a results file. It writes bytes at fixed offsets, without HDF5, so there is no
 * moment at which the file's structure is half changed. */
#pragma once

#include "store/checksum.h"
#include "store/reader.h"

/* How the inputs and parameters of a study, or of another file, line up with this file's. */
typedef struct {
    size_t width[AXIS_COUNT];
    const size_t *position[AXIS_COUNT]; /* in the file, for each of `width`; NULL where the two are the same */
} ColumnMap;

/* The file must have all of the source's names. */
ColumnMap columns_match(const Catalog *file, const Catalog *source, Arena *arena);

/* Where an experiment's numbers go. */
typedef struct {
    size_t condition;
    Span experiments;
} FileRows;

typedef struct {
    const char *name; /* for messages */
    const Catalog *catalog;
    int descriptor;
    Offsets offsets;
    ChecksumWeights weights;
    void *buffer;
    size_t capacity;
    Arena arena;
} Writer;

/* `reader` has `path` open, and must outlive the writer. Close the writer even if this fails. */
bool writer_open(Writer *writer, const char *path, const char *name, const ResultsReader *reader, Error *error);
/* Some file systems report a failed write only now. A writer that is zeroed or closed may be closed again. */
bool writer_close(Writer *writer, Error *error);

/* Blanks every number and checksum of a new file. This also claims the disk space, so that a run cannot meet a full
 * disk halfway. */
bool writer_clear(Writer *writer, Error *error);
/* Writes all that the file has a place for, blank where the records lack it, and gives each experiment's checksum. */
bool writer_put(Writer *writer, FileRows rows, const uint8_t *status, const Records *records, const ColumnMap *columns,
                uint64_t *checksums, Error *error);
bool writer_put_probes(Writer *writer, size_t condition, const double *inputs, const ColumnMap *columns, Error *error);
/* Once the probes are written, nothing that the seal covers changes again. */
bool writer_seal(const Writer *writer, Error *error);

/* These may be called from a second thread. `first` counts across conditions. */
bool writer_put_checksums(const Writer *writer, size_t first, size_t count, const uint64_t *checksums, Error *error);
bool writer_put_status(const Writer *writer, size_t first, size_t count, const uint8_t *status, Error *error);
bool writer_sync(const Writer *writer, Error *error);
