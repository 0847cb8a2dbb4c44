/* The table that --draws writes. It appears whole or not at all, and replaces only an earlier one. */
#pragma once

#include <stdio.h>

#include "api/participant.h"

typedef struct {
    const char *path;
    char *partial_path;
    FILE *stream;
} DrawsFile;

bool draws_file_open(DrawsFile *file, const char *path, const Model *model, bool has_groups, Arena *arena,
                     Error *error);
/* `group` is NULL unless the file has groups. */
bool draws_file_add(DrawsFile *file, Participant *participant, const char *group, Error *error);
bool draws_file_finish(DrawsFile *file, Error *error);
/* Removes a file that was not finished. Accepts one that is zeroed. */
void draws_file_discard(DrawsFile *file);
