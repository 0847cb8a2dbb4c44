/* A results file, open for reading. A job may be writing to it meanwhile. */
#pragma once

#include <sys/types.h>

#include "store/catalog.h"

typedef struct Reader Reader;

/* Refuses a file that albatross did not write, or that is damaged. `path` must outlive the reader. */
Reader *reader_open(const char *path, Error *error);
void reader_close(Reader *reader);

const Catalog *reader_catalog(const Reader *reader);
/* Widens the catalog of a new file to hold all that this one does, with its tables. */
bool reader_add_to(Reader *reader, Catalog *catalog, Error *error);

/* A status for each experiment of the condition, as they stood on opening. The numbers of those that were finished by
 * then are whole; the others' mean nothing. The caller may change them, which does not touch the file. */
uint8_t *reader_status(const Reader *reader, size_t condition);

/* The whole of a variable for `count` adjacent experiments, from position `first`. */
bool reader_rows(Reader *reader, Variable variable, size_t condition, size_t first, size_t count, double *values,
                 Error *error);
/* The same for a variable without an axis, at the last step only: one value for each experiment. */
bool reader_finals(Reader *reader, Variable variable, size_t condition, size_t first, size_t count, double *values,
                   Error *error);
bool reader_probes(Reader *reader, size_t condition, double *inputs, Error *error);

/* Where each dataset's values start in the file. */
typedef struct {
    off_t status, probes, variables[VARIABLE_COUNT];
} Offsets;

/* False if they do not lie there as plain arrays, as after another program has compressed the file. */
bool reader_offsets(const Reader *reader, Offsets *offsets);
