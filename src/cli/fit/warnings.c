#include "cli/fit/warnings.h"

#include <math.h>
#include <stdio.h>

#include "design/candidates/set.h"
#include "posterior/sample/grid.h"

void warn_of_unmatched_rows(const Setup *setup, const Observations *data, const char *path) {
    if (setup->condition->repeats)
        return;
    Arena arena = {0};
    CandidateSet set = candidate_set_make(setup, &arena);
    candidate_set_reset(&set);
    size_t unmatched = 0, last = 0;
    for (size_t row = 0; row < data->inputs.count; row++) {
        if (candidate_set_find(&set, points_row(&data->inputs, row)) == NO_CANDIDATE) {
            unmatched++;
            last = row;
        }
    }
    arena_free(&arena);
    if (unmatched > 0)
        fprintf(stderr,
                "warning: %s:%d: data row %zu matches no candidate, so it uses up none (%zu of %zu rows are like it); "
                "if its inputs were rounded, write all their digits\n",
                path, data->lines[last], last + 1, unmatched, data->inputs.count);
}

static void check_parameter(Posterior *posterior, const Parameter *parameter, int quantity) {
    const Distribution *prior = &parameter->prior;
    double (*quantile)(Posterior *, int, double) = posterior->belief->quantile, lower = 0, upper = 0;
    size_t nodes = posterior->setup->condition->grid_points;
    distribution_support(prior, &lower, &upper);
    bool cut_off = (isinf(lower) && quantile(posterior, quantity, 0.1) <= grid_axis_value(prior, nodes, 0)) ||
                   (isinf(upper) && quantile(posterior, quantity, 0.9) >= grid_axis_value(prior, nodes, nodes - 1));
    if (!cut_off && quantile(posterior, quantity, 0.25) != quantile(posterior, quantity, 0.75))
        return;
    fprintf(stderr, "warning: %s:%d: the grid %s the posterior of %s, %s\n", parameter->place.file,
            parameter->place.line, cut_off ? "cuts off" : "is too coarse for",
            posterior->model->quantity_names[quantity],
            cut_off ? "a tenth or more of which lies on an outermost node; widen the prior, or use particles"
                    : "half or more of which lies on one node; raise grid_points, or use particles");
}

void warn_of_poor_grid(Posterior *posterior) {
    if (posterior->setup->condition->inference != INFERENCE_GRID)
        return;
    const Model *model = posterior->model;
    for (int m = 0, first = 0; m < model_process_count(model); m++) {
        const Process *process = model_process(model, m);
        first += model->kind == MODEL_ONE_OF; /* the member's own entry */
        for (int p = 0; p < process->parameter_count; p++)
            if (process->parameters[p].prior.kind != DISTRIBUTION_DISCRETE)
                check_parameter(posterior, &process->parameters[p], first + p);
        first += process->quantity_count;
    }
}
