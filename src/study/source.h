/* Reading the files that a user wrote. */
#pragma once

#include "study/study.h"

enum { MAX_STUDY_BYTES = 1 << 20, MAX_TABLE_BYTES = 1 << 30 };

/* Reads a file or pipe into `file->text`, and ends it with a null. Reads no more than is needed to see that it is past
 * the limit, which source_check then refuses. `place` is where the path was written. */
bool source_read(const char *path, size_t limit, Place place, Arena *arena, SourceFile *file, Error *error);

/* The same from a file in memory. */
void source_copy(const SourceFile *given, Arena *arena, SourceFile *file);

/* Refuses a file that is past the limit, or is not 8-bit text. `path` names it in the message. */
bool source_check(const SourceFile *file, const char *path, size_t limit, Error *error);

/* The line, from 1, that holds a byte. */
int source_line(const char *text, size_t offset);

/* Does a line end with this byte? It may end in LF, CR LF or CR. */
static inline bool ends_line(const char *at) {
    return at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
}
