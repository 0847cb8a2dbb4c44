/* Splits a table of inputs, anew for each experiment, into the rows that are its target and those that it may pick. */
#pragma once

#include "stats/stream.h"
#include "study/study.h"

typedef struct {
    const Condition *condition;
    bool *rows;               /* which are held out; NULL if the condition has no holdout */
    const InputSpace *target; /* those rows, or with no holdout the condition's own */
    Arena arena;              /* of the present split */
} Holdout;

/* Release it with arena_free(&holdout.arena). */
Holdout holdout_make(const Condition *condition, Arena *arena);

/* Only if it has `rows`. The split depends on the key, the share and the number of rows alone. */
void holdout_split(Holdout *holdout, StreamKey key);
