#include "design/sampler.h"

#include <stdlib.h>

Sampler sampler_make(const Scene *scene, size_t draws, Arena *arena) {
    return (Sampler){.ensemble = {.count = draws,
                                  .width = model_argument_width(scene->condition->model),
                                  .families = ARENA_NEW(arena, const Family *, draws),
                                  .argument_counts = ARENA_NEW(arena, int, draws)}};
}

void sampler_free(Sampler *sampler) {
    free(sampler->ensemble.arguments);
}

void sampler_start(Sampler *sampler, const Situation *situation) {
    stream_open(&sampler->stream, situation->key, "design draws", NULL);
    stream_seek(&sampler->stream, situation->inputs.count);
}

bool sampler_draw(Sampler *sampler, const Situation *situation, const Points *sites) {
    Ensemble *ensemble = &sampler->ensemble;
    size_t needed = sites->count * ensemble->count * ensemble->width;
    ensemble->arguments = reserve(ensemble->arguments, &sampler->capacity, needed, sizeof(double));
    Stream stream = sampler->stream;
    situation->posterior->type->draw(situation->posterior, &stream, sites, 0, ensemble->count, ensemble);
    return !failed(situation->scene->failure);
}

size_t ensemble_run(const Ensemble *ensemble, size_t first) {
    size_t end = first + 1;
    while (end < ensemble->count && ensemble->families[end] == ensemble->families[first] &&
           ensemble->argument_counts[end] == ensemble->argument_counts[first])
        end++;
    return end - first;
}
