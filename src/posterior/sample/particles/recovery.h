/* Noticing that the particles have missed something, and replacing them. Every log evidence here is the latest
 * observation's part. */
#pragma once

#include "posterior/sample/particles/state.h"

/* Before any observation. */
void recovery_reset(Particles *particles);

/* Makes new particles from the whole history, and takes them if they give at least this log evidence. Returns what they
 * give. `suspect` is NULL, or latents near which a mode may lie. */
double recovery_restart(Particles *particles, double least, const double *suspect);

/* After each observation. Returns its log evidence, corrected if need be. */
double recovery_review(Particles *particles, Update update);
