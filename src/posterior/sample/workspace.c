#include "posterior/sample/workspace.h"

#include <math.h>
#include <stdlib.h>

#include "posterior/sample/tables/tables.h"

static Workspace *workspace_new(const Setup *setup, const Process *process, size_t count) {
    Workspace *work = NEW(Workspace, 1);
    work->likelihood = likelihood_make(setup, process, count, &work->arena);
    work->densities = ARENA_NEW(&work->arena, double, count);
    work->terms = ARENA_NEW(&work->arena, double, count);
    work->tables = tables_new(&work->likelihood, count);
    return work;
}

static void workspace_free(Workspace *work) {
    tables_free(work->tables);
    likelihood_free(&work->likelihood);
    arena_free(&work->arena);
    deallocate(work);
}

void sample_init(WeightedSample *sample, Posterior base, size_t count, WeightedSample *sibling) {
    *sample = (WeightedSample){.posterior = base, .owns_work = !sibling};
    sample->work = sibling ? sibling->work : workspace_new(base.setup, base.model->process, count);
    sample->weights = weights_make(count, base.setup->kernels, &sample->arena);
}

void sample_free(Posterior *posterior) {
    WeightedSample *sample = (WeightedSample *)posterior;
    if (sample->owns_work)
        workspace_free(sample->work);
    arena_free(&sample->arena);
    deallocate(sample);
}

double sample_bytes(const Workload *load, const Process *process, double count) {
    double scratch = 4, formulas = process->quantity_count - process->parameter_count;
    double weights = 3, fits_and_shares = 2;
    return sizeof(double) * count * (scratch + formulas + load->rates * (weights + fits_and_shares)) +
           tables_bytes(load, process, count);
}

/* Values and hoisted terms, and the terms again in single precision. */
double positions_bytes(const Process *process) {
    Program *program = program_new(&process->graph, process->arguments, process->argument_count, USES_PARAMETERS,
                                   kernels_for(KERNEL_SCALAR));
    double terms = program_term_count(program) + process->family->location_scale;
    program_free(program);
    return sizeof(double) * (process->quantity_count + terms) + sizeof(float) * terms;
}
