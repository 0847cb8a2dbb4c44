#include "posterior/sample/workspace.h"

#include <stdlib.h>

#include "posterior/sample/tables/tables.h"

static Workspace *workspace_new(const Setup *setup, const Process *process, size_t count) {
    Workspace *work = NEW(Workspace, 1);
    work->likelihood = likelihood_make(setup, process, count, &work->arena);
    work->densities = ARENA_NEW(&work->arena, double, count);
    work->terms = ARENA_NEW(&work->arena, double, count);
    work->scratch_table = scratch_table_new(&work->arena);
    if (work->likelihood.family->block_probabilities)
        work->chances = ARENA_NEW(&work->arena, double, (size_t)MAX_LISTED_OUTCOMES *BLOCK);
    work->reducer = reducer_new(work->likelihood.family);
    return work;
}

static void workspace_free(Workspace *work) {
    if (work->test_set_tables != work->candidate_tables)
        tables_free(work->test_set_tables);
    tables_free(work->candidate_tables);
    table_free(work->scratch_table);
    reducer_free(work->reducer);
    mixture_free(&work->mixture);
    likelihood_free(&work->likelihood);
    arena_free(&work->arena);
    free(work);
}

void sample_init(WeightedSample *sample, Posterior base, size_t count, WeightedSample *sibling) {
    *sample = (WeightedSample){.posterior = base, .owns_work = !sibling, .add_fits = sample_add_fits};
    sample->work = sibling ? sibling->work : workspace_new(base.setup, base.model->process, count);
    sample->weights = weights_make(count, base.setup->kernels, &sample->arena);
}

void sample_free(Posterior *posterior) {
    WeightedSample *sample = (WeightedSample *)posterior;
    if (sample->owns_work)
        workspace_free(sample->work);
    arena_free(&sample->arena);
    free(sample);
}
