/* A digest of every byte of a results file that a run never changes, kept in its last bytes. HDF5 checks only part of
 * its own structure, and can crash on the rest, so the seal is read without it. docs/reference/results.md gives the
 * layout. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* A stretch of the file that the seal leaves out: a variable that has checksums of its own. */
typedef struct {
    uint64_t offset, size;
} FileExtent;

/* The very end of a seal, which tells one file from another. */
typedef struct {
    unsigned char digest[16];
    char mark[8];
} SealEnd;

typedef enum {
    SEAL_ABSENT, /* as in format 1, or once another program has rewritten the file */
    SEAL_INTACT,
    SEAL_BROKEN,
} SealState;

/* How many bytes must be set aside at the end of the file. */
size_t seal_size(size_t extent_count);
/* Sorts the extents. Sets errno if it fails. */
bool seal_write(int descriptor, FileExtent *extents, size_t count);

/* False if the file does not end in a seal. */
bool seal_read_end(int descriptor, SealEnd *end);
SealState seal_check(int descriptor);
