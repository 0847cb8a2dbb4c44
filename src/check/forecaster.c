#include "check/forecaster.h"

#include <math.h>
#include <string.h>

#include "posterior/kinds.h"

enum { MOST_ITEMS = 512 };

Forecaster forecaster_make(const Condition *condition, Belief *belief, Arena *arena) {
    Posterior *first = belief->tempered[0].posterior;
    Forecaster forecaster = {condition, first, .owns_posterior = first->rate != 1};
    if (forecaster.owns_posterior)
        forecaster.posterior = posterior_new(first->setup, condition->model, 1, NULL);
    if (model_needs_quadrature(condition->model)) {
        forecaster.items = items_make(first->setup, MOST_ITEMS, arena);
        forecaster.log_densities = ARENA_NEW(arena, double, MOST_ITEMS);
    }
    return forecaster;
}

void forecaster_free(Forecaster *forecaster) {
    if (forecaster->owns_posterior)
        forecaster->posterior->belief->free(forecaster->posterior);
    if (forecaster->items.members)
        items_free(&forecaster->items);
    mixture_free(&forecaster->mixture);
}

void forecaster_reset(Forecaster *forecaster, StreamKey key) {
    if (forecaster->owns_posterior)
        forecaster->posterior->belief->reset(forecaster->posterior, key);
}

void forecaster_follow(Forecaster *forecaster) {
    const TrialLog *log = forecaster->posterior->setup->log;
    Site last = {trial_log_input(log, log->count - 1), NO_CANDIDATE};
    if (forecaster->owns_posterior)
        forecaster->posterior->belief->observe(forecaster->posterior, last, log->responses[log->count - 1]);
}

/* So that the next response is predicted from this one too. */
static void reweigh(Forecaster *forecaster, int response, double value) {
    Items *items = &forecaster->items;
    double greatest = -INFINITY;
    items_log_densities(items, response, value, forecaster->log_densities);
    for (size_t i = 0; i < items->count; i++)
        greatest = fmax(greatest, forecaster->log_densities[i]);
    for (size_t i = 0; isfinite(greatest) && i < items->count; i++)
        items->weights[i] *= exp(forecaster->log_densities[i] - greatest);
}

static bool residuals_by_items(Forecaster *forecaster, const double *row, double y, Residual *residuals) {
    const Model *model = forecaster->condition->model;
    Items *items = &forecaster->items;
    items_take(items, forecaster->posterior);
    for (int k = 0; k < model_response_count(model); k++) {
        double value = response_value(model, k, row, y), arguments[MAX_ARGUMENTS];
        if (isnan(value))
            continue;
        if (!items_evaluate(items, k, row))
            return false;
        Split chances = {0};
        for (size_t i = 0; i < items->count; i++)
            split_add_response(&chances, items_response(items, k, i, arguments), items->weights[i], value);
        residuals[k] = residual_of(chances);
        if (k + 1 < model_response_count(model))
            reweigh(forecaster, k, value);
    }
    return true;
}

bool forecaster_residuals(Forecaster *forecaster, const double *row, double y, Residual *residuals) {
    if (forecaster->items.members)
        return residuals_by_items(forecaster, row, y, residuals);
    forecaster->mixture.count = 0;
    forecaster->mixture.censored = false;
    forecaster->posterior->information->forecast(forecaster->posterior, (Site){row, NO_CANDIDATE},
                                                 &forecaster->mixture);
    if (failed(forecaster->posterior->setup->failure))
        return false;
    *residuals = residual_of(split_of_mixture(&forecaster->mixture, y));
    return true;
}

Ensemble forecaster_ensemble(const Forecaster *forecaster, int response, size_t count, size_t points, Arena *arena) {
    const Model *model = forecaster->condition->model;
    int width = model->kind == MODEL_NESTED ? model_argument_width(model) : 1;
    for (int m = 0; m < model_process_count(model); m++)
        if (process_response(model_process(model, m), response)->argument_count > width)
            width = process_response(model_process(model, m), response)->argument_count;
    return (Ensemble){count, width, ARENA_NEW(arena, const Family *, count), ARENA_NEW(arena, int, count),
                      ARENA_NEW(arena, double, points *count *(size_t)width)};
}

/* Draw d is the item that holds the share (d + offset) / count of the weight. */
static void copy_draws(const Items *items, int response, double offset, size_t point, Ensemble *ensemble) {
    double reached = items->weights[0];
    for (size_t d = 0, item = 0; d < ensemble->count; d++) {
        while (item + 1 < items->count && reached * (double)ensemble->count < (double)d + offset)
            reached += items->weights[++item];
        Response drawn = items_response(items, response, item,
                                        ensemble->arguments + (point * ensemble->count + d) * (size_t)ensemble->width);
        ensemble->families[d] = drawn.family;
        ensemble->argument_counts[d] = drawn.argument_count;
    }
}

static void draw_by_items(Forecaster *forecaster, double offset, const Points *points, Ensemble *ensembles) {
    const Model *model = forecaster->condition->model;
    items_take(&forecaster->items, forecaster->posterior);
    for (size_t s = 0; s < points->count; s++) {
        double row[MAX_INPUTS];
        memcpy(row, points_row(points, s), (size_t)points->dimension * sizeof *row);
        for (int k = 0; k < model_response_count(model); k++) {
            if (!items_evaluate(&forecaster->items, k, row))
                return;
            copy_draws(&forecaster->items, k, offset, s, &ensembles[k]);
            Response middle = ensemble_response(&ensembles[k], s, ensembles[k].count / 2);
            if (k + 1 < model_response_count(model) && isnan(row[model_response(model, k)->column]))
                row[model_response(model, k)->column] = middle.family->transform(middle, 0.5);
        }
    }
}

bool forecaster_draw(Forecaster *forecaster, Stream *stream, const Points *points, Ensemble *ensembles) {
    Posterior *posterior = forecaster->posterior;
    Failure *failure = posterior->setup->failure;
    Status status = failure->status;
    if (forecaster->items.members)
        draw_by_items(forecaster, stream_uniform(stream), points, ensembles);
    else
        posterior->information->draw(posterior, stream, points, 0, ensembles->count, ensembles);
    bool valid = !failed(failure);
    failure->status = status;
    return valid;
}
