/* state, previous, total, highest and here. What they carry forward may use any line of the block, so it is compiled
 * last. */
#pragma once

#include "study/compile/block.h"

/* The leaf of a call of one of them, or -1 after an error. */
int history_compile(Block *block, Source call);
/* The leaf of `step`, for a name at `source`. */
int history_step(Block *block, Source source);

/* Once every line has its node: gives each such call its `value`, and makes all but here() into states. */
bool history_finish(Block *block);
