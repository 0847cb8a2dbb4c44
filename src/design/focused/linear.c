#include "design/focused/linear.h"

#include <math.h>

#include "posterior/conjugate/exact.h"

/* With F F' the posterior covariance, the parameters are their means + F z, for standard normal z. The
 * posterior's mean_factor gives the slopes of the mean of y in this same z. */
struct LinearFocus {
    int size;
    double slopes[MAX_PARAMETERS];    /* of the focus, in the parameters */
    double direction[MAX_PARAMETERS]; /* the same in z, of length 1; or 0 if the focus is known */
    double *factor;
};

LinearFocus *linear_new(const Setup *setup, Arena *arena) {
    const Condition *condition = setup->condition;
    const Process *process = condition->model->process;
    int node = process->quantity_nodes[condition->focus];
    if (condition->inference != INFERENCE_EXACT || !graph_is_affine(&process->graph, node))
        return NULL;
    LinearFocus *linear = ARENA_NEW(arena, LinearFocus, 1);
    linear->size = process->parameter_count;
    linear->factor = ARENA_NEW(arena, double, (size_t)linear->size *(size_t)linear->size);
    const double no_inputs[MAX_INPUTS] = {0};
    graph_affine_terms(&process->graph, node, no_inputs, linear->size, linear->slopes,
                       ARENA_NEW(arena, double, 2 * (size_t)process->graph.count));
    return linear;
}

void linear_update(LinearFocus *linear, Posterior *posterior) {
    double length = 0;
    exact_covariance_factor(posterior, linear->factor);
    for (int j = 0; j < linear->size; j++) {
        linear->direction[j] = 0;
        for (int p = 0; p < linear->size; p++)
            linear->direction[j] += linear->slopes[p] * linear->factor[p * linear->size + j];
        length = hypot(length, linear->direction[j]);
    }
    for (int j = 0; length > 0 && j < linear->size; j++)
        linear->direction[j] /= length;
}

/* What moves the mean of y across the focus's direction acts as more noise. */
double linear_information(const LinearFocus *linear, Posterior *posterior, const double *x) {
    const Setup *setup = posterior->setup;
    double loadings[MAX_PARAMETERS] = {0}, noise = NAN;
    posterior->information->mean_factor(posterior, &(Points){1, setup->candidates.dimension, x}, loadings, &noise);
    double along = setup->kernels->dot((size_t)linear->size, loadings, linear->direction);
    for (int j = 0; j < linear->size; j++) {
        double across = loadings[j] - along * linear->direction[j];
        noise += across * across;
    }
    return 0.5 * log1p(along * along / noise);
}
