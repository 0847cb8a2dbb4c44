#include "measure/misfit/bend.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "stats/matrix.h"

/* The step of a finite difference, as a share of the parameter. */
static const double NUDGE = 1e-5;
/* Lets the fit be solved where two parameters make the same change. */
static const double RIDGE = 1e-13;
/* A remainder with a root mean square under this is rounding: a shape has one of about 1. */
static const double LEAST_REMAINDER = 1e-7;
/* That of a normal response about the log of its sd. Others have a little less. */
static const double LOG_SCALE_INFORMATION = 2;

enum { QUANTILE_POINTS = 1000 };

static double least_nudge(const Process *truth, const Parameter *parameter) {
    if (truth->draws.count > 0 && parameter->draws_column >= 0)
        return 0;
    double spread = distribution_transform(&parameter->prior, 0.75) - distribution_transform(&parameter->prior, 0.25);
    return NUDGE * fabs(spread) / 1000;
}

static void prepare_shapes(Bend *bend, const Condition *condition, Arena *arena) {
    size_t most = (size_t)condition->truth->argument_count;
    if (bend->kind == MISFIT_CURVED) {
        bend->parabolas = ARENA_NEW(arena, Parabola, most);
    } else if (bend->kind == MISFIT_CEILING) {
        Target target = target_make(condition->target, arena);
        bend->ceilings = ARENA_NEW(arena, Ceiling, most);
        bend->even_points = target_rule(&target, QUANTILE_POINTS, arena);
        bend->locations = ARENA_NEW(arena, double, bend->even_points.points.count *most);
    } else {
        bend->functions = ARENA_NEW(arena, RandomFunction, most);
        for (size_t k = 0; k < most; k++)
            bend->functions[k] = random_function_make(&bend->scales, arena);
    }
}

void bend_init(Bend *bend, const Condition *condition, double length, Rule target, const Kernels *kernels,
               Arena *arena) {
    const Process *truth = condition->truth;
    size_t parameters = (size_t)truth->parameter_count, most = (size_t)truth->argument_count;
    *bend = (Bend){.kernels = kernels,
                   .kind = condition->misfit,
                   .of_scale = condition->misfit == MISFIT_SPREAD,
                   .scales = length_scales(target, length),
                   .node_values = ARENA_NEW(arena, double, (size_t)truth->graph.count),
                   .slopes = ARENA_NEW(arena, double, parameters *most),
                   .gram = ARENA_NEW(arena, double, parameters *parameters)};
    prepare_shapes(bend, condition, arena);
    for (size_t p = 0; p < parameters; p++)
        bend->least_nudges[p] = least_nudge(truth, &truth->parameters[p]);
}

/* What the bend moves, and the Fisher information about it. Returns how many numbers that is. */
static int read_position(const Bend *bend, Response response, double *position, double *information) {
    if (!bend->of_scale)
        return response.family->location(response, position, information);
    *position = log(response.family->scale(response));
    *information = isfinite(*position) ? LOG_SCALE_INFORMATION : INFINITY;
    return 1;
}

static void read_locations(Bend *bend) {
    Evaluator evaluator = *bend->truth;
    evaluator.values = bend->node_values;
    const Points *points = &bend->even_points.points;
    for (size_t s = 0; s < points->count; s++) {
        double position[MAX_ARGUMENTS], information[MAX_ARGUMENTS];
        Response response = evaluator_response(&evaluator, points_row(points, s), bend->parameters);
        bool valid = !response.family->objection(response, true);
        if (valid)
            read_position(bend, response, position, information);
        for (int k = 0; k < bend->width; k++)
            bend->locations[(size_t)k * points->count + s] = valid ? position[k] : NAN;
    }
}

static void draw_shapes(Bend *bend, Stream *stream) {
    size_t points = bend->even_points.points.count;
    if (bend->kind == MISFIT_CEILING)
        read_locations(bend);
    for (size_t k = 0; k < (size_t)bend->width; k++) {
        if (bend->kind == MISFIT_CURVED)
            bend->parabolas[k] = parabola_draw(&bend->scales, stream);
        else if (bend->kind == MISFIT_CEILING)
            bend->ceilings[k] = ceiling_draw(points, bend->locations + k * points, bend->even_points.weights, stream);
        else
            random_function_draw(&bend->functions[k], stream);
    }
}

static double unfitted_shape(const Bend *bend, int k, const double *x, double position) {
    if (bend->kind == MISFIT_CURVED)
        return parabola_at(&bend->parabolas[k], &bend->scales, x);
    if (bend->kind == MISFIT_CEILING)
        return ceiling_at(&bend->ceilings[k], position);
    return random_function_at(&bend->functions[k], bend->kernels, x);
}

/* A parameter at the edge of what is valid is nudged the other way, and one that cannot move has slopes of 0. */
static void find_slopes(Bend *bend, const double *x, const double *position) {
    Evaluator evaluator = *bend->truth;
    evaluator.values = bend->node_values;
    double nudged[MAX_PARAMETERS], moved[MAX_ARGUMENTS], information[MAX_ARGUMENTS];
    memcpy(nudged, bend->parameters, sizeof nudged);
    for (int p = 0; p < evaluator.process->parameter_count; p++) {
        double step = fmax(NUDGE * fabs(nudged[p]), bend->least_nudges[p]), *slopes = bend->slopes + p * bend->width;
        step = step > 0 ? step : NUDGE;
        bool valid = false;
        for (int side = 0; side < 2 && !valid; side++) {
            step = -step;
            nudged[p] = bend->parameters[p] + step;
            Response response = evaluator_response(&evaluator, x, nudged);
            valid = !response.family->objection(response, true);
            if (valid)
                read_position(bend, response, moved, information);
        }
        nudged[p] = bend->parameters[p];
        for (int k = 0; k < bend->width; k++) {
            double slope = valid ? (moved[k] - position[k]) / step : 0;
            slopes[k] = isfinite(slope) ? slope : 0;
        }
    }
}

/* Adding one number to the logits of all classes changes nothing, so that part is left out. */
static void centre_logits(int width, const double *chances, double *values) {
    double mean = 0;
    for (int k = 0; width > 1 && k < width; k++)
        mean += chances[k] * values[k];
    for (int k = 0; k < width; k++)
        values[k] -= mean;
}

/* Fills the shape's values, the information and the slopes. All are 0 where there is no noise. */
static void linearise_at(Bend *bend, const double *x, Response response, double *values, double *information) {
    int parameters = bend->truth->process->parameter_count, width = bend->width;
    double position[MAX_ARGUMENTS];
    read_position(bend, response, position, information);
    if (!isfinite(*information)) {
        *values = *information = 0;
        memset(bend->slopes, 0, (size_t)parameters * sizeof(double));
        return;
    }
    for (int k = 0; k < width; k++)
        values[k] = unfitted_shape(bend, k, x, position[k]);
    find_slopes(bend, x, position);
    centre_logits(width, information, values);
    for (int p = 0; p < parameters; p++)
        centre_logits(width, information, bend->slopes + p * width);
}

static void subtract_fit(const Bend *bend, double *values) {
    for (int p = 0; p < bend->truth->process->parameter_count; p++)
        for (int k = 0; k < bend->width; k++)
            values[k] -= bend->coefficients[p] * bend->slopes[p * bend->width + k];
}

void bend_shape(Bend *bend, const double *x, Response response, double *shape) {
    double information[MAX_ARGUMENTS];
    linearise_at(bend, x, response, shape, information);
    subtract_fit(bend, shape);
}

/* Turns `coefficients` from the right-hand side of the normal equations into their solution. */
static void solve_normal_equations(Bend *bend, size_t count) {
    double scales[MAX_PARAMETERS], *gram = bend->gram, *coefficients = bend->coefficients;
    for (size_t p = 0; p < count; p++)
        scales[p] = isnormal(gram[p * count + p]) ? 1 / sqrt(gram[p * count + p]) : 0;
    for (size_t p = 0; p < count; p++) {
        for (size_t q = 0; q < p; q++)
            gram[p * count + q] = gram[p * count + q] * scales[p] * scales[q];
        gram[p * count + p] = 1 + RIDGE * (double)count;
        coefficients[p] *= scales[p];
    }
    bool solved = matrix_solve(&(Matrix){count, count, gram}, coefficients);
    for (size_t p = 0; p < count; p++)
        coefficients[p] = solved && isfinite(coefficients[p]) ? coefficients[p] * scales[p] : 0;
}

static void fit_by_parameters(Bend *bend, Rule target, const Response *responses) {
    size_t count = (size_t)bend->truth->process->parameter_count, width = (size_t)bend->width;
    if (count == 0)
        return;
    memset(bend->gram, 0, count * count * sizeof(double));
    memset(bend->coefficients, 0, sizeof bend->coefficients);
    for (size_t s = 0; s < target.points.count; s++) {
        double values[MAX_ARGUMENTS], information[MAX_ARGUMENTS];
        linearise_at(bend, points_row(&target.points, s), responses[s], values, information);
        for (size_t p = 0; p < count; p++) {
            for (size_t k = 0; k < width; k++) {
                double weighted = target.weights[s] * information[k] * bend->slopes[p * width + k];
                bend->coefficients[p] += weighted * values[k];
                for (size_t q = 0; q <= p; q++)
                    bend->gram[p * count + q] += weighted * bend->slopes[q * width + k];
            }
        }
    }
    solve_normal_equations(bend, count);
}

double bend_draw(Bend *bend, StreamKey key, const Evaluator *truth, const double *parameters, Rule target,
                 const Response *responses, double *shapes) {
    double position[MAX_ARGUMENTS], information[MAX_ARGUMENTS];
    bend->truth = truth;
    bend->parameters = parameters;
    bend->width = read_position(bend, responses[0], position, information);
    Stream stream;
    stream_open(&stream, key, "misfit", bend->of_scale ? "scale" : "location");
    draw_shapes(bend, &stream);
    fit_by_parameters(bend, target, responses);

    double curvature = 0, remainder = 0;
    for (size_t s = 0; s < target.points.count; s++) {
        double *shape = shapes + s * (size_t)bend->width;
        linearise_at(bend, points_row(&target.points, s), responses[s], shape, information);
        subtract_fit(bend, shape);
        for (int k = 0; k < bend->width; k++) {
            remainder += target.weights[s] * shape[k] * shape[k];
            curvature += target.weights[s] * information[k] * shape[k] * shape[k] / 2;
        }
    }
    /* Information underflows where a discrete answer is all but certain, yet a large bend would still show. */
    return remainder > LEAST_REMAINDER * LEAST_REMAINDER ? fmax(curvature, DBL_MIN) : 0;
}

Response bend_apply(const Bend *bend, Response response, const double *shape, double amplitude, double *arguments) {
    if (bend->of_scale) {
        response.family->widen(response, exp(amplitude * *shape), arguments);
    } else {
        double shifts[MAX_ARGUMENTS];
        for (int k = 0; k < bend->width; k++)
            shifts[k] = amplitude * shape[k];
        response.family->shift(response, shifts, arguments);
    }
    response.arguments = arguments;
    return response;
}
