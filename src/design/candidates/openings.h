/* The choices that earlier experiments made after the same observations.
 *
 * On a grid, a design that draws nothing chooses by the observations alone. With few possible answers, most experiments
 * open as an earlier one did, and the first steps are the dearest, since no node is yet negligible. */
#pragma once

#include "design/design.h"

typedef struct Openings Openings;

/* NULL if this condition's choices depend on more. The other functions take NULL too, and then remember nothing. */
Openings *openings_new(const Setup *setup, const Design *design, Arena *arena);
void openings_restart(Openings *openings);
void openings_follow(Openings *openings, size_t candidate, double y);

/* What the design chooses now, from memory if it can be. */
size_t openings_choose(Openings *openings, const Design *design, void *state, const Knowledge *knowledge);
