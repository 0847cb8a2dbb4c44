/* Looks between the candidates for an input with a greater score. */
#pragma once

#include "design/design.h"

typedef struct Compass Compass;

/* Minus infinity where an input may not be chosen. */
typedef struct {
    double (*score)(void *context, const double *x);
    void *context;
} InputScore;

Compass *compass_new(const Setup *setup, size_t most_offers, Arena *arena);

/* Adds an input to start from. Of those, only the best few are climbed. */
void compass_offer(Compass *compass, InputScore objective, const double *x);

/* Climbs from the inputs offered since the last call, of which there must be one. Fills the best that it finds. */
void compass_finish(Compass *compass, InputScore objective, double *x);
