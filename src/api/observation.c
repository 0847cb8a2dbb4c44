#include "api/observation.h"

#include <float.h>
#include <math.h>

#include "family/parts.h"

#include "study/reading.h"
#include "trial/evaluator.h"

enum { MOST_WIDTHS_OUTSIDE = 10, FEWEST_DIGITS = 3 };

static void widen(Range *range, const InputSpace *space, int input) {
    double lower = INFINITY, upper = -INFINITY;
    if (space->marginals)
        distribution_support(&space->marginals[input], &lower, &upper);
    for (size_t row = 0; !space->marginals && row < space->rows.count; row++) {
        lower = fmin(lower, points_row(&space->rows, row)[input]);
        upper = fmax(upper, points_row(&space->rows, row)[input]);
    }
    *range = (Range){fmin(range->least, lower), fmax(range->greatest, upper)};
}

Range input_range(const Condition *condition, int input) {
    Range range = {INFINITY, -INFINITY};
    widen(&range, condition->target, input);
    if (condition->candidate_space && condition->roles[input] == INPUT_CHOSEN)
        widen(&range, condition->candidate_space, input);
    return range;
}

bool input_check(const char *name, Range range, double value, Error *error) {
    if (!isfinite(value))
        return fail(error, ERROR_INPUT, "input %s %s", name,
                    isnan(value) ? "has no value; it must be a finite number" : "must be a finite number");
    double margin = MOST_WIDTHS_OUTSIDE * (range.greatest - range.least);
    if (margin == 0 || (value >= range.least - margin && value <= range.greatest + margin))
        return true;
    return fail(error, ERROR_INPUT,
                "input %s is %.15g, far outside its range of %.15g to %.15g; leave the trial out if that stands for a "
                "missing value, and else check the units or widen the range in the study",
                name, value, range.least, range.greatest);
}

/* Was `value` made from `exact` by rounding it to some number of digits, or to single precision? */
static bool is_rounded(double value, double exact) {
    double error = fabs(value - exact);
    if (!isnormal(exact) || error > fabs(exact) / 100)
        return false;
    if ((float)exact == value || error <= 1e-12 * fabs(exact))
        return true;
    for (int digits = FEWEST_DIGITS; digits < DBL_DIG; digits++) {
        double unit = pow(10, floor(log10(fabs(exact))) + 1 - digits);
        if (error <= unit * (0.5 + 1e-9) && fabs(value - unit * round(value / unit)) <= 1e-14 * fabs(value))
            return true;
    }
    return false;
}

/* The least and greatest y that a response can give at x, whatever its parameters and states. */
static Range possible_range(const Process *process, const InputSpace *inputs, const double *x) {
    Evaluator evaluator = {process, inputs, .values = NEW(double, process->graph.count)};
    Range range = response_range(evaluator_response_of_inputs(&evaluator, x));
    deallocate(evaluator.values);
    return range;
}

static bool explain(bool discrete, Range range, Error *error) {
    if (discrete && range.greatest == 1)
        return error_append(error, " allows only 0 or 1");
    error_append(error, " allows only %snumbers", discrete ? "whole " : "");
    if (range.least == DBL_TRUE_MIN)
        error_append(error, " above 0");
    else if (isfinite(range.least))
        error_append(error, " from %.15g", range.least);
    return isfinite(range.greatest) && error_append(error, discrete ? " to %.15g" : " up to %.15g", range.greatest);
}

bool responses_suffice(const Condition *condition, const double *row, Error *error) {
    const InputSpace *target = condition->target;
    bool any_present = false, any_missing = false;
    for (int i = condition_input_count(condition); i < target->dimension; i++) {
        any_present = any_present || (condition->roles[i] == INPUT_RESPONSE && !isnan(row[i]));
        any_missing = any_missing || (condition->roles[i] == INPUT_RESPONSE && isnan(row[i]));
    }
    if (any_missing && !any_present)
        return fail(error, ERROR_INPUT, "every response is missing");
    for (int m = 0; any_missing && m < model_process_count(condition->model); m++) {
        const Process *process = model_process(condition->model, m);
        for (int k = 0; k <= process->named_count; k++) {
            const Process *user = k < process->named_count ? &process->named[k] : NULL;
            bool read[MAX_INPUTS] = {0};
            if (!user)
                mark_state_inputs(process, target->dimension, read);
            else if (!isnan(row[user->column]))
                mark_response_inputs(user, target->dimension, read);
            for (int i = 0; i < target->dimension; i++)
                if (read[i] && condition->roles[i] == INPUT_RESPONSE && isnan(row[i]))
                    return fail(error, ERROR_INPUT, "%s is missing, but %s depends on it", target->names[i],
                                user ? user->response_name : "the model's memory of past trials");
        }
    }
    return true;
}

/* The response of a member that has this column, which is -1 for a plain y. */
static const Process *response_in(const Process *process, int column) {
    for (int k = 0; k < process->named_count; k++)
        if (process->named[k].column == column)
            return &process->named[k];
    return process;
}

static bool check_response(const Condition *condition, int column, const double *row, double *value, Error *error) {
    const Model *model = condition->model;
    const char *name = column < 0 ? "y" : condition->target->names[column];
    double y = *value;
    if (!isfinite(y))
        return fail(error, ERROR_INPUT, "%s must be a finite number", name);
    if (model->kind == MODEL_NESTED)
        return true;
    Range range = {INFINITY, -INFINITY};
    bool discrete = true;
    for (int m = 0; m < model_process_count(model); m++) {
        const Process *process = response_in(model_process(model, m), column);
        Range own = possible_range(process, condition->target, row);
        range = (Range){fmin(range.least, own.least), fmax(range.greatest, own.greatest)};
        discrete = discrete && process->family->discrete;
        if (process->family->circular)
            y = *value = wrapped_angle(y);
    }
    const Process *first = response_in(model_process(model, 0), column);
    if (first->family->censored && (is_rounded(y, range.least) || is_rounded(y, range.greatest))) {
        *value = fabs(y - range.least) < fabs(y - range.greatest) ? range.least : range.greatest;
        return true;
    }
    if (y >= range.least && y <= range.greatest && (!discrete || y == floor(y)))
        return true;
    fail(error, ERROR_INPUT, "%s is %.15g, but model %s", name, y, model->name);
    if (model->kind == MODEL_FORMULA)
        error_append(error, " (%s: %s)", name, first->response_text);
    return explain(discrete, range, error);
}

bool responses_check(const Condition *condition, double *row, double *y, Error *error) {
    if (!condition_has_role(condition, INPUT_RESPONSE))
        return check_response(condition, -1, row, y, error);
    bool sound = responses_suffice(condition, row, error);
    for (int i = 0; sound && i < condition->target->dimension; i++)
        sound =
            condition->roles[i] != INPUT_RESPONSE || isnan(row[i]) || check_response(condition, i, row, &row[i], error);
    return sound;
}
