/* Joins results files of one study. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* If the output exists it counts as the first part, so that nothing in it is lost. */
bool merge_files(const char *output, const char *const *parts, size_t part_count, const char *history, Error *error);
