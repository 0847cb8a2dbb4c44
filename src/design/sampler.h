/* Posterior draws for a design, which are the same at whatever sites they are asked for. */
#pragma once

#include "design/design.h"

typedef struct {
    Ensemble ensemble;
    size_t capacity; /* of its arguments */
    Stream stream;
} Sampler;

/* Whether the posterior has a `mean_factor`, which makes draws needless. */
static inline bool scene_conjugate(const Scene *scene) {
    return scene->condition->inference == INFERENCE_EXACT && scene->condition->model->kind != MODEL_ONE_OF;
}

Sampler sampler_make(const Scene *scene, size_t draws, Arena *arena);
void sampler_free(Sampler *sampler);

/* Moves on to the draws of this situation. */
void sampler_start(Sampler *sampler, const Situation *situation);

/* Fills the ensemble. False if the model failed at one of the sites. */
bool sampler_draw(Sampler *sampler, const Situation *situation, const Points *sites);

/* How many draws from `first` on have its family and number of arguments. */
size_t ensemble_run(const Ensemble *ensemble, size_t first);
