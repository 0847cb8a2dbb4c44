#include "posterior/sample/affine.h"

#include <math.h>
#include <string.h>

#include "posterior/sample/tables/tables.h"

struct Affine {
    double *slopes; /* in noise SDs: that of parameter p at candidate c is slopes[p × candidates + c] */
    double *column;
};

bool process_is_affine(const Process *process) {
    return process->family->gaussian && process->states.parameter_count == 0 &&
           graph_is_affine(&process->graph, process->arguments[0]) &&
           !(process->graph.nodes[process->arguments[1]].uses & USES_PARAMETERS);
}

/* NULL also where the model is invalid at a candidate, which the general route then reports. */
static Affine *affine_new(WeightedSample *sample) {
    Workspace *work = sample->work;
    const Process *process = work->likelihood.process;
    const Points *candidates = &sample->posterior.setup->candidates;
    size_t count = candidates->count, parameter_count = (size_t)process->parameter_count;
    if (!process_is_affine(process) || (double)(count * parameter_count * sizeof(double)) > TABLE_BUDGET)
        return NULL;
    Affine *affine = ARENA_NEW(&work->arena, Affine, 1);
    affine->slopes = ARENA_NEW(&work->arena, double, count *parameter_count);
    affine->column = ARENA_NEW(&work->arena, double, count);
    double *scratch = ARENA_NEW(&work->arena, double, 2 * (size_t)process->graph.count);
    double slopes[MAX_PARAMETERS], origin[MAX_PARAMETERS] = {0};
    for (size_t c = 0; c < count; c++) {
        const double *x = points_row(candidates, c);
        Response response = evaluator_response(&work->likelihood.evaluator, x, origin);
        if (response.family->objection(response, false))
            return NULL;
        graph_affine_terms(&process->graph, process->arguments[0], x, process->parameter_count, slopes, scratch);
        for (size_t p = 0; p < parameter_count; p++)
            affine->slopes[p * count + c] = slopes[p] / response.arguments[1];
    }
    return affine;
}

static void parameter_means(WeightedSample *sample, double *means) {
    for (int p = 0; p < sample->work->likelihood.process->parameter_count; p++)
        means[p] = sample_mean(sample, p);
}

bool affine_information_bounds(WeightedSample *sample, double *bounds) {
    Workspace *work = sample->work;
    if (!work->affine_known)
        work->affine = affine_new(sample);
    work->affine_known = true;
    if (!work->affine)
        return false;
    const Kernels *kernels = sample->weights.kernels;
    size_t count = sample->posterior.setup->candidates.count, items = sample->weights.count;
    const double *values = sample->positions->values, *slopes = work->affine->slopes;
    double means[MAX_PARAMETERS], *column = work->affine->column;
    parameter_means(sample, means);
    memset(bounds, 0, count * sizeof *bounds);
    for (size_t p = 0; p < (size_t)work->likelihood.process->parameter_count; p++) {
        memset(column, 0, count * sizeof *column);
        for (size_t q = 0; q <= p; q++) {
            double covariance =
                weights_covariance(&sample->weights, values + p * items, means[p], values + q * items, means[q]);
            kernels->accumulate(count, slopes + q * count, q < p ? 2 * covariance : covariance, column);
        }
        kernels->multiply_add(count, column, slopes + p * count, bounds, bounds);
    }
    kernels->log1p(count, bounds, bounds);
    kernels->scale_shift(count, bounds, 0.5, 0, bounds);
    return true;
}

bool affine_predictive_means(WeightedSample *sample, const Points *sites, double *means) {
    Likelihood *likelihood = &sample->work->likelihood;
    if (!process_is_affine(likelihood->process))
        return false;
    double centre[MAX_PARAMETERS];
    parameter_means(sample, centre);
    for (size_t s = 0; s < sites->count; s++) {
        Response response;
        evaluator_checked_response(&likelihood->evaluator, points_row(sites, s), centre, &response,
                                   likelihood->setup->failure);
        means[s] = response.arguments[0];
    }
    return true;
}
