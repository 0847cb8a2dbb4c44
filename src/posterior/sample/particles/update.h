/* Bringing in one observation, by stages of tempering if it is surprising. */
#pragma once

#include "posterior/sample/particles/state.h"

/* For the history's pending observation, whose log densities are in the workspace. `log_before` is the log total of the
 * weights that were last kept. */
Update update_by_stages(Particles *particles, Range range, double log_before);
