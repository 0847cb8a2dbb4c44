#include "posterior/sample/likelihood.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "family/shared.h"

Likelihood likelihood_make(const Setup *setup, const Process *process, size_t count, Arena *arena) {
    Likelihood likelihood = {
        .setup = setup,
        .process = process,
        .family = process->family,
        .response =
            program_new(&process->graph, process->arguments, process->argument_count, USES_PARAMETERS, setup->kernels),
        .formulas = program_new(&process->graph, process->quantity_nodes + process->parameter_count,
                                process->quantity_count - process->parameter_count, USES_PARAMETERS, setup->kernels),
        .evaluator = evaluator_make(process, setup->condition->target, false, arena),
        .replay = replay_new(setup, process),
    };
    likelihood.keys = arena_copy(arena, (CacheKeys[]){cache_keys_make()}, 1, sizeof(CacheKeys));
    /* A grid's tables are built once, and no chance error hides a rounding there. */
    if (setup->condition->inference != INFERENCE_GRID)
        likelihood.single = single_model_new(process, likelihood.response, setup->kernels, likelihood.keys);
    if (process->family->location_scale)
        program_keep_logs(likelihood.response, process->family->mixing->scale);
    likelihood.held = ARENA_NEW(arena, HeldArguments, 1);
    likelihood.formula_terms = program_new_terms(likelihood.formulas, count);
    arena_adopt(arena, likelihood.formula_terms.values);
    return likelihood;
}

void likelihood_free(Likelihood *likelihood) {
    for (int a = 0; a < MAX_ARGUMENTS; a++)
        deallocate(likelihood->held->values[a]);
    replay_free(likelihood->replay);
    single_model_free(likelihood->single);
    program_free(likelihood->response);
    program_free(likelihood->formulas);
}

Positions positions_make(const Likelihood *likelihood, size_t count, Arena *arena) {
    size_t columns = (size_t)likelihood->process->quantity_count + (size_t)likelihood->process->states.parameter_count;
    Positions positions = {.count = count,
                           .values = ARENA_NEW(arena, double, count *columns),
                           .terms = program_new_terms(likelihood->response, count)};
    arena_adopt(arena, positions.terms.values);
    return positions;
}

static void prepare_from(Positions *positions, Likelihood *likelihood, size_t trials) {
    if (likelihood->replay)
        replay_advance(likelihood->replay, positions->values, positions->count, trials, likelihood->trials);
    positions->trials = likelihood->trials;
    program_hoist(likelihood->response, positions->values, positions->count, 1, &positions->terms);
    positions->stamp = cache_key_new(likelihood->keys);
}

void positions_changed(Positions *positions, Likelihood *likelihood) {
    prepare_from(positions, likelihood, 0);
    positions->has_formulas = false;
}

void positions_catch_up(Positions *positions, Likelihood *likelihood) {
    if (positions->trials != likelihood->trials)
        prepare_from(positions, likelihood, positions->trials < likelihood->trials ? positions->trials : 0);
}

static double *column_of(const Positions *positions, const Process *process, int quantity) {
    int column = quantity < process->parameter_count ? quantity : quantity + process->states.parameter_count;
    return positions->values + (size_t)column * positions->count;
}

const double *positions_quantity(Positions *positions, Likelihood *likelihood, int quantity) {
    const Process *process = likelihood->process;
    size_t count = positions->count;
    if (quantity >= process->parameter_count && !positions->has_formulas) {
        program_hoist(likelihood->formulas, positions->values, count, 1, &likelihood->formula_terms);
        for (size_t start = 0; start < count; start += BLOCK) {
            size_t length = smaller(BLOCK, count - start);
            const Column *columns = program_run(likelihood->formulas, &likelihood->formula_terms, start, length);
            for (int q = process->parameter_count; q < process->quantity_count; q++)
                memcpy(column_of(positions, process, q) + start, columns[q - process->parameter_count].values,
                       length * sizeof(double));
        }
        positions->has_formulas = true;
    }
    return column_of(positions, process, quantity);
}

void positions_item(const Positions *positions, const Likelihood *likelihood, size_t item, double *parameters) {
    for (int p = 0; p < likelihood->process->parameter_count + likelihood->process->states.parameter_count; p++)
        parameters[p] = positions->values[(size_t)p * positions->count + item];
}

Sweep sweep_begin(Likelihood *likelihood, const Positions *positions, Runs items, const double *x) {
    CacheKey input = program_fix(likelihood->response, x);
    return (Sweep){.held = cache_holds(likelihood->keys, likelihood->held->stamp, positions->stamp) &&
                           likelihood->held->input == input,
                   .likelihood = likelihood,
                   .positions = positions,
                   .x = x,
                   .items = items,
                   .start = items.count > 0 ? items.runs[0].start : 0,
                   .block = {.kernels = likelihood->setup->kernels,
                             .argument_count = likelihood->process->argument_count,
                             .family = likelihood->family}};
}

static bool report_invalid(const Sweep *sweep) {
    Likelihood *likelihood = sweep->likelihood;
    Failure *failure = likelihood->setup->failure;
    double parameters[MAX_PARAMETERS];
    Response response;
    for (size_t i = 0; i < sweep->block.count && !failed(failure); i++) {
        positions_item(sweep->positions, likelihood, sweep->start + i, parameters);
        evaluator_checked_response(&likelihood->evaluator, sweep->x, parameters, &response, failure);
    }
    return failure_raise(failure, STATUS_INVALID_MODEL, likelihood->process->response_place,
                         "model '%s': in `y: %.200s`, rounding takes an argument out of its range",
                         likelihood->process->name, likelihood->process->response_text);
}

bool sweep_next(Sweep *sweep) {
    const Run *runs = sweep->items.runs;
    sweep->start += sweep->block.count;
    if (sweep->run < sweep->items.count && sweep->start == runs[sweep->run].start + runs[sweep->run].count &&
        ++sweep->run < sweep->items.count)
        sweep->start = runs[sweep->run].start;
    if (sweep->run == sweep->items.count)
        return false;
    sweep->block.count = smaller(BLOCK, runs[sweep->run].start + runs[sweep->run].count - sweep->start);
    if (sweep->held) {
        HeldArguments *held = sweep->likelihood->held;
        for (int a = 0; a < sweep->block.argument_count; a++) {
            held->columns[a].values = held->values[a] + sweep->start;
            held->columns[a].logs =
                program_logs(sweep->likelihood->response, &sweep->positions->terms, a, sweep->start);
        }
        sweep->block.arguments = held->columns;
        return true;
    }
    sweep->block.arguments =
        program_run(sweep->likelihood->response, &sweep->positions->terms, sweep->start, sweep->block.count);
    return sweep->unchecked || sweep->block.family->block_valid(&sweep->block) || report_invalid(sweep);
}

static bool are_all(Runs items, const Positions *positions) {
    return items.count == 1 && items.runs[0].count == positions->count;
}

static HeldArguments *begin_holding(Likelihood *likelihood, size_t count) {
    const Process *process = likelihood->process;
    HeldArguments *held = likelihood->held;
    for (int a = 0; a < process->argument_count; a++) {
        held->columns[a].uniform = !(process->graph.nodes[process->arguments[a]].uses & USES_PARAMETERS);
        held->ranges[a] = (Range){INFINITY, -INFINITY};
        if (held->capacity < count) {
            deallocate(held->values[a]);
            held->values[a] = NEW(double, count);
        }
    }
    held->capacity = larger(held->capacity, count);
    held->stamp = NO_KEY;
    return held;
}

const HeldArguments *likelihood_hold(Likelihood *likelihood, const Positions *positions, Runs items, const double *x) {
    Sweep sweep = sweep_begin(likelihood, positions, items, x);
    if (sweep.held && are_all(items, positions))
        return likelihood->held;
    HeldArguments *held = begin_holding(likelihood, positions->count);
    for (sweep.held = false; sweep_next(&sweep);) {
        for (int a = 0; a < sweep.block.argument_count; a++) {
            const double *values = sweep.block.arguments[a].values;
            size_t differing = held->columns[a].uniform ? 1 : sweep.block.count;
            held->ranges[a] = range_union(held->ranges[a], sweep.block.kernels->range(differing, values));
            memcpy(held->values[a] + sweep.start, values, sweep.block.count * sizeof *values);
        }
    }
    held->stamp = are_all(items, positions) && !failed(likelihood->setup->failure) ? positions->stamp : NO_KEY;
    held->input = program_fix(likelihood->response, x);
    return held;
}

Sweep sweep_begin_single(Likelihood *likelihood, const Positions *positions, Runs items, const double *x) {
    const SingleBlock *single = single_evaluate(likelihood->single, &positions->terms, positions->stamp, items, x);
    Sweep sweep = sweep_begin(likelihood, positions, items, x);
    if (!single)
        return sweep;
    HeldArguments *held = begin_holding(likelihood, positions->count);
    int argument = likelihood->family->single->argument;
    for (const Run *run = items.runs; run < items.runs + items.count; run++) {
        sweep.block.kernels->widen(run->count, single->values + run->start, held->values[argument] + run->start);
        for (size_t i = run->start; sweep.block.argument_count == 2 && i < run->start + run->count; i++)
            held->values[1 - argument][i] = single->constant;
    }
    sweep.held = true;
    return sweep;
}

Range likelihood_log_densities(Likelihood *likelihood, const Positions *positions, Runs items, const double *x,
                               double y, double *out) {
    if (likelihood->single && are_all(items, positions)) {
        memset(out, 0, positions->count * sizeof *out);
        Outcomes outcome = {1, &y, &(double){1}, 1, y, 0};
        if (single_add_log_likelihood(likelihood->single, &positions->terms, positions->stamp, x, &outcome, out))
            return likelihood->setup->kernels->range(positions->count, out);
    }
    Range range = {INFINITY, -INFINITY};
    for (Sweep sweep = sweep_begin(likelihood, positions, items, x); sweep_next(&sweep);) {
        likelihood->family->block_log_density(&sweep.block, y, out + sweep.start);
        range = range_union(range, sweep.block.kernels->range(sweep.block.count, out + sweep.start));
    }
    if (isnan(range.greatest))
        failure_raise(likelihood->setup->failure, STATUS_NUMERICAL_FAILURE, likelihood->process->response_place,
                      "model '%s': the density of y = %g overflows", likelihood->process->name, y);
    return range;
}

void likelihood_add(Likelihood *likelihood, const Positions *positions, const double *x, const Outcomes *outcomes,
                    double *sums) {
    if (single_add_log_likelihood(likelihood->single, &positions->terms, positions->stamp, x, outcomes, sums))
        return;
    Run all = {0, positions->count};
    Sweep sweep = sweep_begin(likelihood, positions, (Runs){&all, 1}, x);
    for (sweep.unchecked = true; sweep_next(&sweep);)
        likelihood->family->block_add_log_likelihood(&sweep.block, outcomes, sums + sweep.start);
}

int likelihood_listed_outcomes(Likelihood *likelihood, const double *x) {
    if (!likelihood->family->listed_outcomes)
        return 0;
    const Process *process = likelihood->process;
    const double parameters[MAX_PARAMETERS] = {0};
    Response response = evaluator_response(&likelihood->evaluator, x, parameters);
    Column columns[MAX_ARGUMENTS];
    for (int a = 0; a < process->argument_count; a++)
        columns[a] = (Column){&response.arguments[a],
                              .uniform = !(process->graph.nodes[process->arguments[a]].uses & USES_PARAMETERS)};
    return likelihood->family->listed_outcomes(
        &(ResponseBlock){likelihood->setup->kernels, 1, process->argument_count, columns, process->family});
}

double likelihood_known_sd(Likelihood *likelihood, const double *x) {
    const Process *process = likelihood->process;
    if (!process->family->gaussian || process->graph.nodes[process->arguments[1]].uses & USES_PARAMETERS)
        return NAN;
    const double parameters[MAX_PARAMETERS] = {0};
    return evaluator_response(&likelihood->evaluator, x, parameters).arguments[1];
}
