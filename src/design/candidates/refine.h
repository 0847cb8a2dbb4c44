/* Improves a chosen candidate by a bounded search between its neighbours, along each continuous input in turn. */
#pragma once

#include "design/design.h"

typedef struct Refiner Refiner;

Refiner *refiner_new(const Setup *setup, Arena *arena);

/* Moves x, which starts at a candidate. False if no point scored better, and x is as it was. */
bool refine(const Refiner *refiner, const Design *design, void *state, const Knowledge *knowledge, double *x);
