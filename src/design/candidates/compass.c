/* Compass search (Kolda, Lewis and Torczon 2003, Optimization by direct search) from several starts, of which the worse
 * half is dropped after each round, as in successive halving. It needs no slopes and draws nothing, and it reaches the
 * ends of a range exactly. Each input has its own step, which is measured along its quantiles, so units do not matter.
 */
#include "design/candidates/compass.h"

#include <gsl/gsl_interp.h>
#include <math.h>
#include <string.h>

#include "stats/weighted.h"
#include "study/axis.h"
#include "study/candidates.h"

/* A sweep tries a step along each input. The last start that is left gets more of them. */
enum { MOST_CLIMBS = 4, SWEEPS = 3, LAST_SWEEPS = 8 };
/* As shares of an input's range. */
static const double FIRST_STEP = 0.05, LEAST_STEP = 1e-4;
/* What a step is multiplied by when it gains, and when neither direction does. */
static const double GROWTH = 2, SHRINKING = 0.25;

typedef struct {
    AxisValues levels;              /* distinct, rising; under two if the input does not move */
    const Distribution *continuous; /* NULL if there is nothing between the levels */
    double first_step;
} Direction;

typedef struct {
    double x[MAX_INPUTS], score;
    double places[MAX_INPUTS], steps[MAX_INPUTS]; /* in levels. A step has the sign that last gained, and ends at 0 */
} Climb;

struct Compass {
    int dimension;
    Direction directions[MAX_INPUTS];
    size_t offered, count;
    double *starts;                /* the places of all that were offered */
    Climb climbs[MOST_CLIMBS + 1]; /* the best first */
};

static AxisValues distinct_values(const double *values, size_t stride, size_t count, Arena *arena) {
    double *sorted = ARENA_NEW(arena, double, count);
    for (size_t k = 0; k < count; k++)
        sorted[k] = values[k * stride];
    return (AxisValues){sort_distinct(count, sorted), sorted};
}

/* Sobol points stand for whole ranges, and for every value of a discrete input. Other candidates bound the search. */
static Direction direction_of(const Setup *setup, int input, Arena *arena) {
    const Condition *condition = setup->condition;
    const Points *candidates = &setup->candidates;
    if (candidates_are_scattered(condition)) {
        const Distribution *marginal = &candidates_space(condition)->marginals[input];
        AxisValues axis = axis_values(marginal, DEFAULT_CANDIDATES, arena);
        axis = distinct_values(axis.values, 1, axis.count, arena);
        return (Direction){axis, has_continuous_part(marginal) ? marginal : NULL,
                           ceil(FIRST_STEP * (double)(axis.count - 1))};
    }
    const Distribution *marginals = condition->target->marginals;
    if (!marginals || !has_continuous_part(&marginals[input]))
        return (Direction){0};
    AxisValues axis =
        distinct_values(candidates->values + input, (size_t)candidates->dimension, candidates->count, arena);
    bool are_scattered = candidates->dimension > 1 && axis.count == candidates->count;
    return (Direction){axis, &marginals[input], are_scattered ? FIRST_STEP * (double)axis.count : 0.5};
}

Compass *compass_new(const Setup *setup, size_t most_offers, Arena *arena) {
    Compass *compass = ARENA_NEW(arena, Compass, 1);
    compass->dimension = setup->candidates.dimension;
    compass->starts = ARENA_NEW(arena, double, most_offers *(size_t)compass->dimension);
    for (int i = 0; i < compass->dimension; i++)
        if (setup->condition->roles[i] == INPUT_CHOSEN && setup->condition->distinguished[i])
            compass->directions[i] = direction_of(setup, i, arena);
    return compass;
}

static double place_of(const Direction *direction, double value) {
    const double *levels = direction->levels.values;
    size_t below = gsl_interp_bsearch(levels, value, 0, direction->levels.count - 1);
    return (double)below + (value - levels[below]) / (levels[below + 1] - levels[below]);
}

/* Where the input has nothing between two levels, it is the nearer one. */
static double value_at(const Direction *direction, double place) {
    const double *levels = direction->levels.values;
    size_t below = (size_t)place;
    double part = place - (double)below;
    double value = part > 0 ? levels[below] + part * (levels[below + 1] - levels[below]) : levels[below];
    return direction->continuous && axis_holds(direction->continuous, value) ? value : levels[below + (part > 0.5)];
}

static bool beats(double score, double other) {
    return least_tied_with(score) > other;
}

/* Moves a climb ahead of those that it beats. */
static void promote(Compass *compass, size_t k) {
    for (; k > 0 && beats(compass->climbs[k].score, compass->climbs[k - 1].score); k--) {
        Climb passed = compass->climbs[k - 1];
        compass->climbs[k - 1] = compass->climbs[k];
        compass->climbs[k] = passed;
    }
}

static bool moves(const Direction *direction) {
    return direction->levels.count > 1;
}

static double length_of(const Direction *direction) {
    return (double)direction->levels.count - 1;
}

void compass_offer(Compass *compass, InputScore objective, const double *x) {
    size_t dimension = (size_t)compass->dimension;
    Climb *climb = &compass->climbs[compass->count];
    memcpy(climb->x, x, dimension * sizeof *x);
    climb->score = objective.score(objective.context, x);
    for (size_t i = 0; i < dimension; i++)
        climb->places[i] = moves(&compass->directions[i]) ? place_of(&compass->directions[i], x[i]) : 0;
    memcpy(compass->starts + dimension * compass->offered++, climb->places, dimension * sizeof *x);
    promote(compass, compass->count);
    compass->count = smaller(compass->count + 1, MOST_CLIMBS);
}

/* Where earlier trials crowd together the peak is narrow, so a first step goes no further than the nearest start. */
static void set_first_steps(const Compass *compass, Climb *climb) {
    double nearest = 1;
    for (size_t k = 0; k < compass->offered; k++) {
        const double *places = compass->starts + k * (size_t)compass->dimension;
        double distance = 0;
        for (int i = 0; i < compass->dimension; i++)
            if (moves(&compass->directions[i]))
                distance = fmax(distance, fabs(places[i] - climb->places[i]) / length_of(&compass->directions[i]));
        nearest = distance > LEAST_STEP ? fmin(nearest, distance) : nearest;
    }
    for (int i = 0; i < compass->dimension; i++) {
        const Direction *direction = &compass->directions[i];
        double reach = direction->continuous ? nearest * length_of(direction) : INFINITY;
        climb->steps[i] = moves(direction) ? fmin(direction->first_step, reach) : 0;
    }
}

static bool step_along(const Compass *compass, InputScore objective, Climb *climb, int input) {
    const Direction *direction = &compass->directions[input];
    double place = fmin(fmax(climb->places[input] + climb->steps[input], 0), length_of(direction));
    double before = climb->x[input];
    climb->x[input] = value_at(direction, place);
    double score = climb->x[input] == before ? -INFINITY : objective.score(objective.context, climb->x);
    if (!beats(score, climb->score)) {
        climb->x[input] = before;
        climb->steps[input] *= -1;
        return false;
    }
    climb->places[input] = place;
    climb->score = score;
    return true;
}

static void sweep(const Compass *compass, InputScore objective, Climb *climb) {
    for (int i = 0; i < compass->dimension; i++) {
        const Direction *direction = &compass->directions[i];
        if (climb->steps[i] == 0)
            continue;
        bool gained = false;
        for (int side = 0; side < 2 && !gained; side++)
            gained = step_along(compass, objective, climb, i);
        double size = fabs(climb->steps[i]) * (gained ? GROWTH : SHRINKING);
        size = direction->continuous ? size : ceil(size);
        climb->steps[i] = size < LEAST_STEP * length_of(direction) ? 0 : copysign(size, climb->steps[i]);
    }
}

void compass_finish(Compass *compass, InputScore objective, double *x) {
    for (size_t k = 0; k < compass->count; k++)
        set_first_steps(compass, &compass->climbs[k]);
    for (size_t count = MOST_CLIMBS; count > 0; count /= 2) {
        for (size_t k = 0; k < smaller(count, compass->count); k++) {
            for (int round = 0; round < (count > 1 ? SWEEPS : LAST_SWEEPS); round++)
                sweep(compass, objective, &compass->climbs[k]);
            promote(compass, k);
        }
    }
    memcpy(x, compass->climbs[0].x, (size_t)compass->dimension * sizeof *x);
    compass->count = compass->offered = 0;
}
