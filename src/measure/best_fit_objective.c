#include "measure/best_fit_objective.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_convex(const Process *process, const Derivatives *derivatives) {
    bool convex = loss_of(process->family)->convex && !derivatives->rough;
    for (int a = 0; a < process->argument_count; a++)
        convex = convex && graph_is_affine(&process->graph, process->arguments[a]);
    if (process->family == FAMILY_NORMAL)
        return convex && !(process->graph.nodes[process->arguments[1]].uses & USES_PARAMETERS);
    return convex;
}

Objective *objective_new(const Process *process, const Kernels *kernels, Arena *arena) {
    Objective *objective = ARENA_NEW(arena, Objective, 1);
    *objective = (Objective){.process = process, .kernels = kernels, .derivatives = derivatives_make(process, arena)};
    const Derivatives *derivatives = &objective->derivatives;
    objective->convex = is_convex(process, derivatives);
    objective->values.program =
        program_new(&derivatives->graph, derivatives->roots, derivatives->value_count, USES_INPUTS, kernels);
    objective->slopes.program = program_new(&derivatives->graph, derivatives->roots,
                                            derivatives->value_count + derivatives->slope_count, USES_INPUTS, kernels);
    objective->site_curvature = ARENA_NEW(arena, double, process->argument_count *(process->argument_count + 1));
    objective->site_slopes = ARENA_NEW(arena, double, derivatives->slope_count);
    return objective;
}

void objective_free(Objective *objective) {
    program_free(objective->values.program);
    program_free(objective->slopes.program);
    free(objective->values.terms.values);
    free(objective->slopes.terms.values);
    free(objective->tallies);
}

static void hoist(SurveyProgram *compiled, const Points *sites) {
    free(compiled->terms.values);
    compiled->terms = program_new_terms(compiled->program, sites->count);
    program_hoist(compiled->program, sites->values, 1, (size_t)sites->dimension, &compiled->terms);
}

void objective_set_survey(Objective *objective, const Survey *survey) {
    if (!objective->survey || !survey->sites_last) {
        hoist(&objective->values, &survey->sites);
        hoist(&objective->slopes, &survey->sites);
    }
    objective->survey = survey;
    objective->tallies = reserve(objective->tallies, &objective->tally_capacity, survey->sites.count, sizeof(Tally));
    for (size_t s = 0; s < survey->sites.count; s++)
        objective->tallies[s].trials = NAN;
}

static LossBlock run_block(Objective *objective, SurveyProgram *compiled, size_t first) {
    const Survey *survey = objective->survey;
    size_t count = smaller(survey->sites.count - first, BLOCK);
    const Column *columns = program_run(compiled->program, &compiled->terms, first, count);
    return (LossBlock){
        .response = {objective->kernels, count, objective->process->argument_count, columns},
        .outcomes = survey->outcomes + first,
        .weights = survey->site_weights + first,
        .tallies = objective->tallies + first,
    };
}

double objective_risk(Objective *objective, const double *parameters) {
    FamilyKind family = objective->process->family;
    double risk = 0;
    program_fix(objective->values.program, parameters);
    for (size_t first = 0; first < objective->survey->sites.count; first += BLOCK) {
        LossBlock block = run_block(objective, &objective->values, first);
        if (!family_of(family)->block_valid(&block.response))
            return INFINITY;
        risk += loss_of(family)->sum(&block);
    }
    return isfinite(risk) ? risk : INFINITY;
}

/* A slope that is not finite, as that of sqrt at 0, counts as 0: the search has other means for such points. */
static void add_site(Objective *objective, const LossBlock *block, size_t i, double *gradient, double *curvature) {
    const Derivatives *derivatives = &objective->derivatives;
    const Column *columns = block->response.arguments + derivatives->value_count;
    int arguments = block->response.argument_count, size = objective->process->parameter_count;
    double *site_gradient = objective->site_curvature + arguments * arguments, *slopes = objective->site_slopes;
    memset(objective->site_curvature, 0, (size_t)(arguments * (arguments + 1)) * sizeof(double));
    loss_of(objective->process->family)->slopes(block, i, site_gradient, objective->site_curvature);

    for (int s = 0; s < derivatives->slope_count; s++) {
        slopes[s] = isfinite(columns[s].values[i]) ? columns[s].values[i] : 0;
        if (slopes[s] == 0)
            continue;
        Slope slope = derivatives->slopes[s];
        double scale = block->weights[i] * slopes[s], *row = curvature + slope.parameter * size;
        const double *site_row = objective->site_curvature + slope.argument * arguments;
        gradient[slope.parameter] += scale * site_gradient[slope.argument];
        for (int t = 0; t <= s; t++) {
            Slope other = derivatives->slopes[t];
            double twice = t < s && other.parameter == slope.parameter ? 2 : 1;
            row[other.parameter] += twice * (scale * site_row[other.argument]) * slopes[t];
        }
    }
}

void objective_slopes(Objective *objective, const double *parameters, double *gradient, double *curvature) {
    const Process *process = objective->process;
    int size = process->parameter_count;
    memset(gradient, 0, (size_t)size * sizeof *gradient);
    memset(curvature, 0, (size_t)(size * size) * sizeof *curvature);
    program_fix(objective->slopes.program, parameters);
    for (size_t first = 0; first < objective->survey->sites.count; first += BLOCK) {
        LossBlock block = run_block(objective, &objective->slopes, first);
        for (size_t i = 0; i < block.response.count; i++)
            add_site(objective, &block, i, gradient, curvature);
    }
    for (int p = 0; p < size; p++)
        for (int q = 0; q < p; q++)
            curvature[q * size + p] = curvature[p * size + q];
}
