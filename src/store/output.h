/* The right to write a results file, and replacing it in one step. */
#pragma once

#include "base/memory.h"

typedef struct {
    const char *name;         /* as the user gave it */
    const char *path;         /* with links followed, so that all names of a file share one lock */
    const char *partial_path; /* where a new file is built */
    const char *lock_path, *folder;
    const char *step; /* of SLURM, if this is one of several tasks */
    bool exists, locked;
    int lock;
    Arena arena;
} Output;

/* Touches nothing. Release the output even if this fails. */
bool output_locate(Output *output, const char *name, Error *error);
/* Refuses a second writer. The lock ends with the process, however that ends. */
bool output_lock(Output *output, Error *error);
void output_release(Output *output);

/* Fails once a task of the same srun has been refused the lock: the tasks are not working together. */
bool output_is_uncontested(const Output *output, Error *error);

/* Whether what is there, if anything, is a results file or the remains of one, and so is not the user's own. */
bool output_may_be_discarded(const Output *output, Error *error);

/* Whether a new file of this size can be built, beside any that is there. */
bool output_has_room(const Output *output, double bytes, Error *error);
/* Gives the partial file the output's name. */
bool output_install(Output *output, Error *error);

/* Such as "156 MB". */
typedef struct {
    char text[32];
} SizeText;
SizeText size_text(double bytes);
