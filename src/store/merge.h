/* Joins results files of one study. */
#pragma once

#include <stddef.h>

#include "base/error.h"

typedef struct {
    const char *output;
    bool overwrite; /* without it, an output that exists counts as the first part, so that nothing in it is lost */
    size_t part_count;
    const char *const *parts;
    const char *history; /* this command's line */
} Merger;

bool merge_files(const Merger *merger, Error *error);
