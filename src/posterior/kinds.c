#include "posterior/kinds.h"

#include "posterior/conjugate/exact.h"
#include "posterior/nested/nested.h"
#include "posterior/one_of.h"
#include "posterior/sample/grid.h"
#include "posterior/sample/particles/particles.h"
#include "posterior/with_states.h"

static Posterior *of_formula(const Setup *setup, const Model *model, double rate, Posterior *sibling) {
    if (setup->condition->inference == INFERENCE_EXACT)
        return exact_new(setup, model, rate, sibling);
    if (setup->condition->inference == INFERENCE_GRID)
        return grid_new(setup, model, rate, sibling);
    return particles_new(setup, model, rate, sibling);
}

Posterior *posterior_new(const Setup *setup, const Model *model, double rate, Posterior *sibling) {
    if (model->kind == MODEL_ONE_OF)
        return one_of_new(setup, model, rate, sibling, posterior_new);
    if (model->kind == MODEL_NESTED)
        return nested_new(setup, model, rate, sibling);
    if (state_count(&model->process->states) > 0)
        return with_states_new(setup, model, rate, sibling, of_formula);
    return of_formula(setup, model, rate, sibling);
}

double posterior_bytes(const Workload *load, const Model *model) {
    if (model->kind == MODEL_NESTED)
        return nested_bytes(load, model);
    double bytes = 0;
    for (int m = 0; m < model_process_count(model); m++) {
        const Process *process = model_process(model, m);
        if (load->condition->inference == INFERENCE_EXACT)
            bytes += exact_bytes(load, process);
        else if (load->condition->inference == INFERENCE_GRID)
            bytes += grid_bytes(load, process);
        else
            bytes += particles_bytes(load, process);
    }
    return bytes;
}
