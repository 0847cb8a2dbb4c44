/* Posterior draws for a design, which are the same at whatever sites they are asked for. */
#pragma once

#include "design/design.h"

typedef struct {
    Ensemble ensemble;
    size_t capacity; /* of its arguments */
    Stream stream;
} Sampler;

Sampler sampler_make(const Setup *setup, size_t draws, Arena *arena);
void sampler_free(Sampler *sampler);

/* Moves on to the draws of this step. */
void sampler_start(Sampler *sampler, const Knowledge *knowledge);

/* Fills the ensemble. False if the model failed at one of the sites. */
bool sampler_draw(Sampler *sampler, const Knowledge *knowledge, const Points *sites);

/* How many draws from `first` on have its family and number of arguments. */
size_t ensemble_run(const Ensemble *ensemble, size_t first);
