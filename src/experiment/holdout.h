/* Splits a table of inputs into the rows that are the target and those that are candidates. */
#pragma once

#include "stats/stream.h"
#include "study/study.h"

/* Marks each row that is held out. It depends on the key, the share and the number of rows alone. */
void holdout_split(const Condition *condition, StreamKey key, bool *held_out);

/* Those rows of a table, with weights that sum to 1. */
InputSpace holdout_target(const InputSpace *table, const bool *held_out, Arena *arena);
