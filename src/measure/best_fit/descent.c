#include "measure/best_fit/descent.h"

#include <gsl/gsl_linalg.h>
#include <gsl/gsl_multimin.h>
#include <math.h>
#include <string.h>

/* Gains in risk: one that is lost in rounding, and one that is not worth another method's time. */
static const double ROUNDING = 1e-14, SETTLED = 1e-9;
static const double FIRST_DAMPING = 1e-3, LEAST_DAMPING = 1e-40;
static const double LEAST_STRETCH = 1.5, MOST_STRETCH = 8;

/* The quadratic model of the risk about a point. */
typedef struct {
    int size;
    const double *scales;
    double gradient[MAX_PARAMETERS], curvature[MAX_PARAMETERS * MAX_PARAMETERS];
} Quadratic;

static double clamp(double value, double lower, double upper) {
    return fmin(fmax(value, lower), upper);
}

/* By the share of its predicted gain that a step made. */
static double damping_factor(double quality) {
    if (quality > 0.75)
        return 0.1;
    return quality > 0.25 ? 1 : 4;
}

static double curvature_times(const Quadratic *model, int row, const double *step) {
    double sum = 0;
    for (int q = 0; q < model->size; q++)
        sum += model->curvature[row * model->size + q] * step[q];
    return sum;
}

/* Where the response has saturated there is no curvature to damp in proportion to, and the prior's scale stands in. */
static double damping_term(const Quadratic *model, int p, double damping) {
    double own = model->curvature[p * model->size + p];
    return damping * (own + 1e-3 / (model->scales[p] * model->scales[p])) + 1e-15 * own;
}

/* The change in the `count` moving parameters that takes `step` to the damped model's minimum. */
static void solve(const Quadratic *model, double damping, const int *moving, int count, const double *step,
                  double *change) {
    double entries[MAX_PARAMETERS * MAX_PARAMETERS], units[MAX_PARAMETERS];
    size_t order[MAX_PARAMETERS];
    for (int i = 0; i < count; i++) {
        int p = moving[i];
        double term = damping_term(model, p, damping);
        units[i] = 1 / sqrt(model->curvature[p * model->size + p] + term);
        change[i] = -(model->gradient[p] + curvature_times(model, p, step) + term * step[p]) * units[i];
    }
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++)
            entries[i * count + j] =
                i == j ? 1 : model->curvature[moving[i] * model->size + moving[j]] * units[i] * units[j];
    gsl_matrix_view matrix = gsl_matrix_view_array(entries, count, count);
    gsl_vector_view vector = gsl_vector_view_array(change, count);
    gsl_permutation permutation = {(size_t)count, order};
    gsl_linalg_mcholesky_decomp(&matrix.matrix, &permutation, NULL);
    gsl_linalg_mcholesky_svx(&matrix.matrix, &permutation, &vector.vector);
    for (int i = 0; i < count; i++)
        change[i] *= units[i];
}

/* Heads for the damped model's minimum. A parameter that has gone `reach` of the way to a bound stops there, and the
 * others go on. Returns the gain that the model predicts. */
static double propose(const Quadratic *model, double damping, const Box *box, double reach, const double *from,
                      double *to) {
    int moving[MAX_PARAMETERS], count = 0;
    double step[MAX_PARAMETERS] = {0}, change[MAX_PARAMETERS];
    for (int p = 0; p < model->size; p++)
        if (model->gradient[p] > 0 ? from[p] > box->lower[p] : from[p] < box->upper[p])
            moving[count++] = p;
    while (count > 0) {
        solve(model, damping, moving, count, step, change);
        double share = 1;
        int blocked = -1;
        for (int i = 0; i < count; i++) {
            int p = moving[i];
            double room = reach * ((change[i] > 0 ? box->upper[p] : box->lower[p]) - from[p]) - step[p];
            if (fabs(room) < share * fabs(change[i])) {
                share = fabs(room / change[i]);
                blocked = i;
            }
        }
        for (int i = 0; i < count; i++)
            step[moving[i]] += share * change[i] * (i == blocked ? 1 + 1e-12 : 1); /* to land on the bound itself */
        if (blocked < 0)
            break;
        moving[blocked] = moving[--count];
    }
    double gain = 0;
    for (int p = 0; p < model->size; p++) {
        gain -= step[p] * (model->gradient[p] + 0.5 * curvature_times(model, p, step));
        to[p] = clamp(from[p] + step[p], box->lower[p], box->upper[p]);
    }
    return gain;
}

/* Under a wrong model the Fisher information can far exceed the curvature, and every step then falls short. The
 * parabola through the step's gain says by how much. */
static void finish_step(Objective *objective, const Box *box, double quality, const double *trial, double risk,
                        Point *point) {
    size_t size = (size_t)objective->process->parameter_count;
    double further[MAX_PARAMETERS], stretch = 1 / fmax(2 - quality, 1 / MOST_STRETCH);
    for (size_t p = 0; p < size; p++)
        further[p] = clamp(point->values[p] + stretch * (trial[p] - point->values[p]), box->lower[p], box->upper[p]);
    double further_risk = stretch > LEAST_STRETCH ? objective_risk(objective, further) : INFINITY;
    memcpy(point->values, further_risk < risk ? further : trial, size * sizeof *trial);
    point->risk = fmin(further_risk, risk);
}

/* One step down, with as much damping as it takes. False if there is none to be had. */
static bool take_step(Objective *objective, const Quadratic *model, const Box *box, double *damping, Point *point) {
    double trial[MAX_PARAMETERS] = {0}, reach = 1, growth = 4, rounding = ROUNDING * (1 + fabs(point->risk));
    bool rejected = false;
    while (*damping < 1e100) {
        double gain = propose(model, *damping, box, reach, point->values, trial);
        if (gain <= rounding) {
            if (rejected || *damping <= LEAST_DAMPING)
                return false;
            *damping = fmax(*damping * 1e-10, LEAST_DAMPING);
            continue;
        }
        double risk = isfinite(gain) ? objective_risk(objective, trial) : INFINITY;
        if (risk < point->risk) {
            double quality = (point->risk - risk) / gain;
            *damping = fmax(*damping * damping_factor(quality), LEAST_DAMPING);
            finish_step(objective, box, quality, trial, risk, point);
            return true;
        }
        if (isinf(risk) && reach == 1) {
            reach = 0.9; /* a bound itself may be invalid, as a standard deviation of 0 is */
            continue;
        }
        rejected = true;
        *damping *= growth;
        growth *= 2;
    }
    return false;
}

void descend(Objective *objective, const Box *box, const double *scales, Patience patience, Point *point) {
    point->settled = false;
    if (isinf(point->risk))
        return;
    Quadratic model;
    model.size = objective->process->parameter_count;
    model.scales = scales;
    double damping = FIRST_DAMPING, unused[MAX_PARAMETERS];
    for (int iteration = 0; iteration < patience.steps; iteration++) {
        objective_slopes(objective, point->values, model.gradient, model.curvature);
        double gain = propose(&model, LEAST_DAMPING, box, 1, point->values, unused);
        if (fabs(gain) < patience.gain || !take_step(objective, &model, box, &damping, point)) {
            point->settled = gain < SETTLED;
            return;
        }
    }
}

Point approach_edge(Objective *objective, const Box *box, const double *scales, Point inside) {
    /* In a convex problem, the last minimum is within twice the last barrier of the true one. */
    for (int decade = 2; decade <= 9; decade++) {
        objective->barrier = pow(10, -decade);
        inside.risk = objective_risk(objective, inside.values);
        descend(objective, box, scales, (Patience){40, 0}, &inside);
    }
    objective->barrier = 0;
    inside.risk = objective_risk(objective, inside.values);
    return inside;
}

typedef struct {
    Objective *objective;
    const Box *box;
    int count, moving[MAX_PARAMETERS];
    Point *best;
    Point trial;
} SimplexSearch;

static double simplex_risk(const gsl_vector *at, void *context) {
    SimplexSearch *state = context;
    double outside = 0;
    for (int i = 0; i < state->count; i++) {
        int p = state->moving[i];
        double value = gsl_vector_get(at, i);
        state->trial.values[p] = clamp(value, state->box->lower[p], state->box->upper[p]);
        if (value != state->trial.values[p])
            outside += fabs(value - state->trial.values[p]) / (fabs(value) + fabs(state->trial.values[p]));
    }
    state->trial.risk = objective_risk(state->objective, state->trial.values);
    if (state->trial.risk < state->best->risk)
        *state->best = state->trial;
    /* GSL gives up on infinity; and without a slope back to the box, the simplex would drift on the flat outside it. */
    return fmin(state->trial.risk + 1e-3 * outside, 1e100);
}

static void run_simplex(SimplexSearch *state, const double *scales, double size) {
    double start[MAX_PARAMETERS], steps[MAX_PARAMETERS];
    for (int i = 0; i < state->count; i++) {
        int p = state->moving[i];
        start[i] = state->best->values[p];
        steps[i] = size * fmin(scales[p] + 0.1 * fabs(start[i]), state->box->upper[p] - state->box->lower[p]);
    }
    gsl_vector_view start_view = gsl_vector_view_array(start, state->count);
    gsl_vector_view step_view = gsl_vector_view_array(steps, state->count);
    gsl_multimin_function function = {simplex_risk, (size_t)state->count, state};
    gsl_multimin_fminimizer *simplex = gsl_multimin_fminimizer_alloc(gsl_multimin_fminimizer_nmsimplex2, state->count);
    int status = gsl_multimin_fminimizer_set(simplex, &function, &start_view.vector, &step_view.vector);
    double mark = state->best->risk;
    int patience = 20 + 10 * state->count;
    for (int i = 0, idle = 0; status == GSL_SUCCESS && idle < patience && i < 20 * patience; i++, idle++) {
        status = gsl_multimin_fminimizer_iterate(simplex);
        if (state->best->risk < mark - SETTLED) {
            mark = state->best->risk;
            idle = 0;
        }
    }
    gsl_multimin_fminimizer_free(simplex);
}

/* A simplex can collapse short of the minimum, so it starts again, turned about, while that helps. */
void nelder_mead(Objective *objective, const Box *box, const double *scales, Point *point) {
    SimplexSearch state = {.objective = objective, .box = box, .best = point, .trial = *point};
    for (int p = 0; p < objective->process->parameter_count; p++)
        if (box->lower[p] < box->upper[p])
            state.moving[state.count++] = p;
    if (state.count == 0 || isinf(point->risk))
        return;
    for (int round = 0, idle = 0; round < 12 && idle < 2; round++) {
        double before = point->risk;
        run_simplex(&state, scales, round % 2 ? -0.02 : 0.2);
        idle = point->risk < before - 100 * SETTLED ? 0 : idle + 1;
    }
}
