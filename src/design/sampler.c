#include "design/sampler.h"

Sampler sampler_make(const Setup *setup, size_t draws, Arena *arena) {
    return (Sampler){.ensemble = {.count = draws,
                                  .width = model_argument_width(setup->condition->model),
                                  .families = ARENA_NEW(arena, const Family *, draws),
                                  .argument_counts = ARENA_NEW(arena, int, draws)}};
}

void sampler_free(Sampler *sampler) {
    deallocate(sampler->ensemble.arguments);
}

void sampler_start(Sampler *sampler, const Knowledge *knowledge) {
    stream_open(&sampler->stream, knowledge->key, "design draws", NULL);
    stream_seek(&sampler->stream, knowledge->inputs.count);
}

bool sampler_draw(Sampler *sampler, const Knowledge *knowledge, const Points *sites) {
    Ensemble *ensemble = &sampler->ensemble;
    size_t needed = sites->count * ensemble->count * ensemble->width;
    ensemble->arguments = reserve(ensemble->arguments, &sampler->capacity, needed, sizeof(double));
    Stream stream = sampler->stream;
    knowledge->posterior->information->draw(knowledge->posterior, &stream, sites, 0, ensemble->count, ensemble);
    return !failed(knowledge->setup->failure);
}

size_t ensemble_run(const Ensemble *ensemble, size_t first) {
    size_t end = first + 1;
    while (end < ensemble->count && ensemble->families[end] == ensemble->families[first] &&
           ensemble->argument_counts[end] == ensemble->argument_counts[first])
        end++;
    return end - first;
}
