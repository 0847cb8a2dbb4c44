/* Crosses the lists of each entry under `conditions`, and names the conditions that come of it. */
#pragma once

#include "study/fields.h"

/* Fills in the study's conditions. */
bool crossing_expand(Loader *loader, Fields top_level, Fields assignments, Place top_place);
