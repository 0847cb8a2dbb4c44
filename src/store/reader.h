/* A results file of any format, open for reading. A job may be writing to it meanwhile. */
#pragma once

#include <sys/types.h>

#include "store/catalog.h"
#include "store/seal.h"

typedef struct ResultsReader ResultsReader;

/* Refuses a file that albatross did not write, or whose structure is too damaged to read. It does not look at the
 * checksums: see damage.h. `path` must outlive the reader. */
ResultsReader *reader_open(const char *path, Error *error);
/* For a file that this process has just made, and not yet sealed. */
ResultsReader *reader_open_draft(const char *path, Error *error);
void reader_close(ResultsReader *reader);

const char *reader_path(const ResultsReader *reader);
const Catalog *reader_catalog(const ResultsReader *reader);
SealState reader_seal(const ResultsReader *reader);
/* Widens the catalog of a new file to hold all that this one does, with its tables. */
bool reader_add_to(ResultsReader *reader, Catalog *catalog, Error *error);

/* A status for each experiment of the condition, as they stood on opening. The numbers of those that were finished by
 * then are whole; the others' mean nothing. The caller may change them, which does not touch the file. */
uint8_t *reader_status(const ResultsReader *reader, size_t condition);

/* Adjacent experiments of one condition, by their positions in the file. */
typedef struct {
    size_t condition, first, count;
} Stretch;

/* As they stand now. */
bool reader_current_status(ResultsReader *reader, Stretch stretch, uint8_t *status, Error *error);

/* Format 1 has none. Nor has a copy that xarray saved. */
bool reader_has_checksums(const ResultsReader *reader);
bool reader_checksums(ResultsReader *reader, Stretch stretch, uint64_t *checksums, Error *error);

/* The numbers of some experiments. */
typedef struct {
    const double *values[VARIABLE_COUNT]; /* NULL for a variable that they lack */
    size_t pitch[VARIABLE_COUNT];         /* from one experiment's values to the next one's */
} Records;

/* How many experiments to ask reader_records for at a time, so that memory stays small. */
size_t reader_batch(const ResultsReader *reader);
/* They last until the next call. */
bool reader_records(ResultsReader *reader, Stretch stretch, Records *records, Error *error);
/* One value for each experiment: that of the last step, and of this place along the variable's axis if it has one. */
bool reader_finals(ResultsReader *reader, Variable variable, size_t column, Stretch stretch, double *values,
                   Error *error);
bool reader_probes(ResultsReader *reader, size_t condition, double *inputs, Error *error);

/* Where each dataset's values start in the file; 0 for one that it lacks. */
typedef struct {
    off_t status, checksums, probes, variables[VARIABLE_COUNT];
} Offsets;

/* False if they do not lie there as plain arrays, as after another program has compressed the file. */
bool reader_offsets(const ResultsReader *reader, Offsets *offsets);
