#include "study/candidates.h"

#include <gsl/gsl_qrng.h>
#include <math.h>

#include "base/text.h"
#include "study/axis.h"
#include "study/csv/table.h"

enum { MOST_CROSSED = 10000, SOBOL_POINTS = 4096 };

static const InputSpace *space_of(const Condition *condition) {
    return condition->candidate_space ? condition->candidate_space : condition->target;
}

static size_t quantile_count(const Condition *condition) {
    return condition->candidate_count ? condition->candidate_count : DEFAULT_CANDIDATES;
}

/* SIZE_MAX if it is more than that. */
static size_t crossed_count(const InputSpace *space, size_t quantiles) {
    size_t count = 1;
    for (int i = 0; i < space->dimension; i++)
        if (__builtin_mul_overflow(count, axis_count(&space->marginals[i], quantiles), &count))
            return SIZE_MAX;
    return count;
}

/* How many Sobol points stand for the inputs, or 0 if they are crossed. */
static size_t scattered_count(const Condition *condition) {
    const InputSpace *space = space_of(condition);
    if (!space->marginals)
        return 0;
    int varying = 0;
    bool continuous = false;
    for (int i = 0; i < space->dimension; i++) {
        const Distribution *marginal = &space->marginals[i];
        varying += marginal->kind != DISTRIBUTION_DISCRETE || marginal->count > 1;
        continuous = continuous || has_continuous_part(marginal);
    }
    size_t crossed = crossed_count(space, quantile_count(condition));
    if (varying > 1 && continuous && crossed > MOST_CROSSED)
        return SOBOL_POINTS;
    bool was_counted = condition->candidate_count != DEFAULT_CANDIDATES;
    return !continuous && crossed > MAX_ROWS && was_counted ? condition->candidate_count : 0;
}

bool candidates_are_scattered(const Condition *condition) {
    return scattered_count(condition) > 0;
}

size_t candidates_count(const Condition *condition) {
    const InputSpace *space = space_of(condition);
    if (!space->marginals)
        return space->rows.count;
    return candidates_are_scattered(condition) ? scattered_count(condition)
                                               : crossed_count(space, quantile_count(condition));
}

static void scatter(const InputSpace *space, size_t count, double *values, Arena *scratch) {
    size_t dimension = (size_t)space->dimension;
    gsl_qrng sobol = {gsl_qrng_sobol, (unsigned)dimension, gsl_qrng_sobol->state_size((unsigned)dimension), NULL};
    sobol.state = arena_allocate(scratch, 1, sobol.state_size);
    gsl_qrng_init(&sobol);
    for (size_t row = 0; row < count; row++)
        gsl_qrng_get(&sobol, values + row * dimension);
    for (size_t i = 0; i < dimension; i++) {
        const Distribution *marginal = &space->marginals[i];
        AxisValues axis = has_continuous_part(marginal) ? (AxisValues){0} : axis_values(marginal, 0, scratch);
        for (size_t row = 0; row < count; row++) {
            double *value = &values[row * dimension + i];
            *value = axis.values ? axis.values[(size_t)(*value * (double)axis.count)] : axis_at(marginal, *value);
        }
    }
}

static void cross(const InputSpace *space, size_t quantiles, size_t count, double *values, Arena *scratch) {
    size_t dimension = (size_t)space->dimension, period = 1;
    for (size_t i = dimension; i-- > 0;) {
        AxisValues axis = axis_values(&space->marginals[i], quantiles, scratch);
        for (size_t row = 0; row < count; row++)
            values[row * dimension + i] = axis.values[row / period % axis.count];
        period *= axis.count;
    }
}

Points candidates_build(const Condition *condition, Arena *arena) {
    const InputSpace *space = space_of(condition);
    if (!space->marginals)
        return space->rows;
    size_t count = candidates_count(condition);
    double *values = ARENA_NEW(arena, double, count *(size_t)space->dimension);
    Arena scratch = {0};
    if (candidates_are_scattered(condition))
        scatter(space, count, values, &scratch);
    else
        cross(space, quantile_count(condition), count, values, &scratch);
    arena_free(&scratch);
    return (Points){count, space->dimension, values};
}

bool candidates_suffice(const Condition *condition, size_t count, size_t steps, Place place, Error *error) {
    return condition->repeats || count >= steps ||
           fail_at(error, place,
                   "with repeats: false, %zu steps need as many candidates, but the condition '%s' has %zu", steps,
                   excerpt(condition->name).text, count);
}

size_t holdout_count(const Condition *condition) {
    size_t rows = condition->target->rows.count;
    return smaller(larger((size_t)round(condition->holdout * (double)rows), 1), rows - 1);
}
