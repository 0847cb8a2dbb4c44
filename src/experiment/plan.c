#include "experiment/plan.h"

#include <math.h>

#include "base/machine.h"
#include "experiment/prior_check.h"
#include "experiment/record.h"
#include "measure/quadrature.h"
#include "posterior/kinds.h"
#include "posterior/sample/grid.h"
#include "study/candidates.h"

/* The program and its libraries, test sets, and the state of the costlier designs. */
#define BASE_BYTES 60e6

static size_t item_count(const Condition *condition, const Process *process) {
    return condition->inference == INFERENCE_GRID ? grid_node_count(process, condition->grid_points)
                                                  : condition->particles;
}

static Workload workload_of(const Study *study, const Condition *condition, double candidates) {
    Workload load = {.condition = condition,
                     .rates = condition->safebayes ? (double)condition->rate_halvings + 1 : 1,
                     .candidates = candidates,
                     .scores_candidates =
                         condition->design->method == PICKS_BY_MODEL || condition->design->method == PICKS_BY_FORMULA};
    if (study->recorded[VARIABLE_RISK] || study->recorded[VARIABLE_SQUARED_RISK] || study->recorded[VARIABLE_ALB])
        load.test_sites = condition->test_points > 0 ? (double)condition->test_points
                                                     : quadrature_most_sample_sites(condition->target);
    return load;
}

static const char *method_of(const Condition *condition, Arena *arena) {
    const Model *model = condition->model;
    const char *method = "exact";
    size_t nodes = 0;
    for (int m = 0; m < model_process_count(model); m++)
        nodes += item_count(condition, model_process(model, m));
    if (model->kind == MODEL_NESTED)
        method = arena_format(arena, "exact, orders 0 to %d", model->nested->max_order);
    else if (condition->inference == INFERENCE_GRID)
        method = arena_format(arena, "grid of %zu nodes", nodes);
    else if (condition->inference == INFERENCE_PARTICLES)
        method = arena_format(arena, "%zu %s%s", condition->particles,
                              condition->quasi_random ? "lattice points" : "particles",
                              model->member_count ? " a member" : "");
    if (condition->safebayes)
        return arena_format(arena, "%s, SafeBayes over %zu rates", method, condition->rate_halvings + 1);
    return condition->learning_rate == 1 ? method
                                         : arena_format(arena, "%s, rate %g", method, condition->learning_rate);
}

static void warn(Plan *plan, const char *warning) {
    if (plan->warning_count < MAX_WARNINGS)
        plan->warnings[plan->warning_count++] = warning;
}

static void warn_of_cut_priors(const Condition *condition, const Process *process, Arena *arena, Plan *plan) {
    for (const Parameter *parameter = process->parameters; parameter < process->parameters + process->parameter_count;
         parameter++) {
        double lower = 0, upper = 0;
        distribution_support(&parameter->prior, &lower, &upper);
        if (isinf(lower) || isinf(upper))
            warn(plan, arena_format(
                           arena, "%s:%d: the grid cuts off the unbounded prior of %s: its nodes run from %.4g to %.4g",
                           parameter->place.file, parameter->place.line, parameter->name,
                           grid_axis_value(&parameter->prior, condition->grid_points, 0),
                           grid_axis_value(&parameter->prior, condition->grid_points, condition->grid_points - 1)));
    }
}

bool plan_condition(const Study *study, const Condition *condition, Arena *arena, Plan *plan, Error *error) {
    *plan = (Plan){.method = method_of(condition, arena), .candidates = candidates_count(condition)};
    double candidates = (double)plan->candidates, inputs = condition->target->dimension;
    Workload load = workload_of(study, condition, candidates);
    plan->bytes = BASE_BYTES + posterior_bytes(&load, condition->model) +
                  sizeof(double) * (candidates * (2 * inputs + 14) + (double)condition->test_points * (inputs + 14) +
                                    4 * (double)record_layout(study).total);
    double installed = machine_bytes();
    if (plan->bytes > installed)
        return fail_at(error, condition->place, "condition '%s' needs %.1f GB a rank, and this job has %.1f GB",
                       condition->name, plan->bytes / 1e9, installed / 1e9);

    if (condition->design->method == PICKS_IN_ORDER && plan->candidates > cohort_count(condition) &&
        candidates_are_listed(condition))
        warn(plan, arena_format(arena,
                                "the fixed design follows the order in which its %zu candidates are listed, and its "
                                "%zu steps end before the later ones",
                                plan->candidates, study->steps));
    for (int m = 0; condition->inference == INFERENCE_GRID && m < model_process_count(condition->model); m++)
        warn_of_cut_priors(condition, model_process(condition->model, m), arena, plan);
    return try_prior_draws(study, condition, error);
}
