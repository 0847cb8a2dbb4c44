/* Marks experiments as finished, once their numbers are on the disk. It has a thread of its own, so that nobody waits
 * for the disk and nothing stays unmarked while the rest of the program is busy. */
#pragma once

#include "store/watch.h"
#include "store/writer.h"

typedef struct Committer Committer;

/* The writer and the watch must outlive it. */
Committer *committer_start(const Writer *writer, Watch *watch, Error *error);

/* Call after all the numbers of these experiments have been put. Reports a failure of any earlier commit. */
bool committer_add(Committer *committer, FileRows rows, const uint8_t *status, const uint64_t *checksums, Error *error);

/* From now on, commits without delay: the process may not have long to live. */
void committer_hurry(Committer *committer);

/* Commits what is left, and frees the committer. */
bool committer_finish(Committer *committer, Error *error);
