#include "posterior/sample/single.h"

#include <float.h>
#include <math.h>

/* The most that rounding may move a term, as a share of its range over the items. */
#define TERM_TOLERANCE 2e-5
enum { PROBES = 8 };

struct SingleModel {
    const SinglePrecision *methods;
    const Kernels *kernels;
    const CacheKeys *keys;
    Program *program;
    int argument_count;

    float *values, *products; /* the products are 1 between uses */
    double least_product;
    size_t capacity;
    SingleBlock last;
    bool sound;
    /* What `last` was made for, if that was all the items. The tables and the fits of a site ask in turn. */
    CacheKey terms_key, input_key;
    CacheKey resolved_for;
    bool resolved;
};

/* A parameter that takes exact values may be compared for equality, which rounding would change. */
static bool has_exact_values(const Process *process) {
    for (int p = 0; p < process->parameter_count; p++)
        if (process->parameters[p].prior.kind == DISTRIBUTION_DISCRETE)
            return true;
    return false;
}

SingleModel *single_model_new(const Process *process, Program *program, const Kernels *kernels, const CacheKeys *keys) {
    const SinglePrecision *methods = process->family->single;
    if (!methods || has_exact_values(process))
        return NULL;
    for (int a = 0; a < process->argument_count; a++)
        if (((process->graph.nodes[process->arguments[a]].uses & USES_PARAMETERS) != 0) != (a == methods->argument))
            return NULL;
    program_add_single(program, methods->argument);
    SingleModel *model = NEW(SingleModel, 1);
    *model =
        (SingleModel){methods, kernels, keys, program, .argument_count = process->argument_count, .least_product = 1};
    return model;
}

void single_model_free(SingleModel *model) {
    if (model)
        deallocate(model->values);
    deallocate(model);
}

static size_t first_item_at(const float *values, Runs items, double value) {
    for (const Run *run = items.runs; run < items.runs + items.count; run++)
        for (size_t i = run->start; i < run->start + run->count; i++)
            if (values[i] == (float)value)
                return i;
    return items.runs[0].start;
}

/* A value near 0 may have all its digits, which only the item that has it can show. */
static double share_of_least(SingleModel *model, const Terms *terms, Runs items, double error) {
    double least = model->last.range.least;
    if (least <= 0 || error / least <= SINGLE_TOLERANCE / 10)
        return fabs(error / least);
    /* A difference of larger numbers, such as 1 - 0.9999, ends in zeros, and may be right by luck. */
    if (fmod(ldexp(frexp(least, &(int){0}), FLT_MANT_DIG), 1 << 8) == 0)
        return error / least;
    size_t item = first_item_at(model->values, items, least);
    double exact = program_run(model->program, terms, item, 1)[model->methods->argument].values[0];
    return fabs(exact - least) / least + SINGLE_ROUNDING;
}

/* Compares a few items with double precision, which also gives the response's other argument. */
static bool judge(SingleModel *model, const Terms *terms, Runs items) {
    SingleBlock *block = &model->last;
    int argument = model->methods->argument;
    Run run = items.runs[items.count / 2];
    size_t count = smaller(PROBES, run.count), start = run.start + (run.count - count) * 2 / 3;
    const Column *columns = program_run(model->program, terms, start, count);
    double error = SINGLE_ROUNDING * fmax(-block->range.least, block->range.greatest);
    for (size_t i = 0; i < count; i++) {
        double miss = fabs(columns[argument].values[i] - model->values[start + i]);
        if (isnan(miss))
            return false;
        error = miss > error ? miss : error;
    }
    block->constant = model->argument_count == 1 ? 1 : columns[1 - argument].values[0];
    return model->methods->judge(block, error, share_of_least(model, terms, items, error));
}

/* Does rounding move each term by a tiny share of its spread? If not, a few items may agree only because the response
 * is flat where they are. */
static bool resolves_terms(SingleModel *model, const Terms *terms, CacheKey stamp) {
    if (!cache_holds(model->keys, model->resolved_for, stamp))
        model->resolved = SINGLE_ROUNDING * program_size_over_spread(model->program, terms) <= TERM_TOLERANCE;
    model->resolved_for = stamp;
    return model->resolved;
}

static bool evaluate(SingleModel *model, const Terms *terms, Runs items) {
    if (model->capacity < terms->count) {
        deallocate(model->values);
        model->values = NEW(float, 2 * terms->count);
        model->products = model->values + terms->count;
        for (size_t i = 0; i < terms->count; i++)
            model->products[i] = 1;
        model->capacity = terms->count;
    }
    Range range = {INFINITY, -INFINITY};
    for (const Run *run = items.runs; run < items.runs + items.count; run++)
        range = range_union(
            range, program_run_single(model->program, terms, run->start, run->count, model->values + run->start));
    model->last = (SingleBlock){model->kernels, terms->count, model->values, .range = range};
    return range.least > -1e30 && range.greatest < 1e30 && items.count > 0 && judge(model, terms, items);
}

const SingleBlock *single_evaluate(SingleModel *model, const Terms *terms, CacheKey stamp, Runs items,
                                   const double *x) {
    if (!model || !resolves_terms(model, terms, stamp))
        return NULL;
    CacheKey input_key = program_fix(model->program, x);
    bool whole = items.count == 1 && items.runs[0].count == terms->count;
    if (!whole || !cache_holds(model->keys, model->terms_key, stamp) ||
        !cache_holds(model->keys, model->input_key, input_key))
        model->sound = evaluate(model, terms, items);
    model->terms_key = whole ? stamp : NO_KEY;
    model->input_key = input_key;
    return model->sound ? &model->last : NULL;
}

Range single_bound(SingleModel *model, const Terms *terms, CacheKey stamp, const double *x) {
    if (!model || !resolves_terms(model, terms, stamp))
        return (Range){NAN, NAN};
    program_fix(model->program, x);
    return program_bound(model->program);
}

bool single_add_log_likelihood(SingleModel *model, const Terms *terms, CacheKey stamp, const double *x,
                               const Outcomes *outcomes, double *sums) {
    const SingleBlock *block = single_evaluate(model, terms, stamp, (Runs){&(Run){0, terms->count}, 1}, x);
    return block && model->methods->add_log_likelihood(block, outcomes, sums);
}

void single_settle(SingleModel *model, double *sums) {
    if (!model || model->least_product == 1)
        return;
    model->kernels->likelihoods.add_chance_likelihood(model->last.count, model->products, 1, 0, 0, sums);
    for (size_t i = 0; i < model->last.count; i++)
        model->products[i] = 1;
    model->least_product = 1;
}

bool single_gather_likelihood(SingleModel *model, const Terms *terms, CacheKey stamp, const double *x,
                              const Outcomes *outcomes, double *sums) {
    const SingleBlock *block = single_evaluate(model, terms, stamp, (Runs){&(Run){0, terms->count}, 1}, x);
    double least = block && model->methods->multiply_likelihood
                       ? model->methods->multiply_likelihood(block, outcomes, model->products)
                       : 0;
    if (least == 0)
        return false;
    model->least_product *= least;
    if (model->least_product < LEAST_PRODUCT)
        single_settle(model, sums);
    return true;
}

double single_mean(SingleModel *model, const Terms *terms, CacheKey stamp, Weights *weights, const double *x) {
    if (!model || !model->methods->weighted_mean ||
        !single_evaluate(model, terms, stamp, weights_everything(weights), x))
        return NAN;
    model->terms_key = NO_KEY;
    double sum = model->methods->weighted_mean(&model->last, weights_in(weights, weights->live), model->values);
    return sum / weights->total > model->last.constant ? model->last.constant : sum / weights->total;
}
