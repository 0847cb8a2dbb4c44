#include "posterior/posterior.h"

#include "posterior/conjugate/exact.h"
#include "posterior/nested/nested.h"
#include "posterior/one_of.h"
#include "posterior/sample/grid.h"
#include "posterior/sample/particles/particles.h"

Posterior *posterior_new(const Setup *setup, const Model *model, double rate, Posterior *sibling) {
    if (model->kind == MODEL_ONE_OF)
        return one_of_new(setup, model, rate, sibling);
    if (model->kind == MODEL_NESTED)
        return nested_new(setup, model, rate, sibling);
    if (setup->condition->inference == INFERENCE_EXACT)
        return exact_new(setup, model, rate, sibling);
    if (setup->condition->inference == INFERENCE_GRID)
        return grid_new(setup, model, rate, sibling);
    return particles_new(setup, model, rate, sibling);
}

int model_argument_width(const Model *model) {
    int width = model->kind == MODEL_NESTED ? 2 : 1;
    for (int m = 0; m < model_process_count(model); m++)
        if (model_process(model, m)->argument_count > width)
            width = model_process(model, m)->argument_count;
    return width;
}

int model_rank_limit(const Model *model) {
    return model->kind == MODEL_NESTED    ? model->member_count
           : model->kind == MODEL_FORMULA ? model->process->parameter_count
                                          : 0;
}
