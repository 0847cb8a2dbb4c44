#include "experiment/plan.h"

#include <math.h>
#include <unistd.h>

#include "experiment/prior_check.h"
#include "experiment/record.h"
#include "measure/quadrature.h"
#include "posterior/sample/grid.h"
#include "posterior/sample/tables/tables.h"
#include "study/candidates.h"

/* The program and its libraries, test sets, and the state of the costlier designs. */
#define BASE_BYTES 60e6

static double rate_count(const Condition *condition) {
    return condition->safebayes ? condition->rate_halvings + 1 : 1;
}

static size_t item_count(const Condition *condition, const Process *process) {
    return condition->inference == INFERENCE_GRID ? grid_node_count(process, condition->grid_points)
                                                  : condition->particles;
}

/* The most rows that a site's table can have. */
static double rows_per_site(const Process *process) {
    const Family *family = process->family;
    if (family->binary || !family->listed_outcomes)
        return 4;
    return family->counts_trials || family->parts ? MAX_LISTED_OUTCOMES + 1 : process->argument_count + 1;
}

/* Doubles for each particle or node: values and hoisted terms, weights, scratch, and for particles what moves need. */
static double sample_bytes(const Condition *condition, const Process *process) {
    Program *program = program_new(&process->graph, process->arguments, process->argument_count, USES_PARAMETERS,
                                   kernels_for(KERNEL_SCALAR));
    double position = process->quantity_count + program_term_count(program), parameters = process->parameter_count;
    program_free(program);
    double shared = 4 + process->quantity_count - parameters + rows_per_site(process) / 2, each_rate = 5;
    if (condition->inference == INFERENCE_GRID) {
        shared += position;
    } else {
        shared += position + 2.5 * parameters + 4;
        each_rate += position + parameters + 1;
    }
    return sizeof(double) * (double)item_count(condition, process) * (shared + rate_count(condition) * each_rate);
}

/* A row for each outcome at each site: the model's if it lists them, and else the truth's. */
static double test_set_rows(const Condition *condition, const Process *process) {
    double each = rows_per_site(process);
    bool listed = process->family->listed_outcomes && !process->family->counts_trials && !process->family->parts;
    if (condition->test_points > 0)
        return (double)condition->test_points * each;
    if (!listed)
        each = !condition->truth || condition->truth->family->gaussian ? 13 : MAX_OUTCOMES + 1;
    return quadrature_most_sample_sites(condition->target) * each;
}

static bool reads_candidate_tables(const Condition *condition) {
    return condition->design != DESIGN_RANDOM && condition->design != DESIGN_FIXED;
}

static bool reads_test_set_tables(const Study *study) {
    return study->recorded[VARIABLE_RISK] || study->recorded[VARIABLE_SQUARED_RISK] || study->recorded[VARIABLE_ALB];
}

static double posterior_bytes(const Study *study, const Condition *condition, double candidates) {
    const Model *model = condition->model;
    double bytes = 0, candidate_cells = 0, test_set_cells = 0;
    if (model->kind == MODEL_NESTED)
        return sizeof(double) * model->member_count * (rate_count(condition) + 1) *
               (model->member_count + 4.0 * (candidates + 1000));
    for (int m = 0; m < model_process_count(model); m++) {
        const Process *process = model_process(model, m);
        if (condition->inference == INFERENCE_EXACT) {
            bytes += sizeof(double) * candidates * (process->parameter_count + 3 * rate_count(condition));
            continue;
        }
        double items = (double)item_count(condition, process), cells = items * candidates * rows_per_site(process);
        bytes += sample_bytes(condition, process);
        if (condition->inference == INFERENCE_GRID)
            bytes += fmin(sizeof(double) * cells, GRID_MEMORY_BUDGET);
        candidate_cells += reads_candidate_tables(condition) ? cells : 0;
        test_set_cells += reads_test_set_tables(study) ? items * test_set_rows(condition, process) : 0;
    }
    return bytes + fmin(sizeof(float) * candidate_cells, TABLE_BUDGET) +
           fmin(sizeof(float) * test_set_cells, TABLE_BUDGET);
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
        method = arena_format(arena, "%zu particles%s", condition->particles, model->member_count ? " a member" : "");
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
    plan->bytes = BASE_BYTES + posterior_bytes(study, condition, candidates) +
                  sizeof(double) * (candidates * (2 * inputs + 14) + (double)condition->test_points * (inputs + 14) +
                                    4 * (double)record_layout(study).total);
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (plan->bytes > installed)
        return fail_at(error, condition->place, "condition '%s' needs %.1f GB a rank, and this machine has %.1f GB",
                       condition->name, plan->bytes / 1e9, installed / 1e9);

    if (condition->design == DESIGN_FIXED && plan->candidates > study->steps)
        warn(plan,
             arena_format(arena,
                          "the fixed design has %zu candidates and only %zu steps, so it never reaches the later ones",
                          plan->candidates, study->steps));
    for (int m = 0; condition->inference == INFERENCE_GRID && m < model_process_count(condition->model); m++)
        warn_of_cut_priors(condition, model_process(condition->model, m), arena, plan);
    return try_prior_draws(study, condition, error);
}
