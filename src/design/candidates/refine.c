#include "design/candidates/refine.h"

#include <gsl/gsl_sort.h>
#include <math.h>

#include "study/target.h"

/* Narrows the bracket to 1/15,000 of its width. */
enum { SECTIONS = 20 };

struct Refiner {
    struct {
        double *values; /* distinct, rising */
        size_t count;   /* 0 for an input that is not continuous */
        size_t reach;   /* how many values away a neighbour is */
    } axes[MAX_INPUTS];
};

Refiner *refiner_new(const Setup *setup, Arena *arena) {
    Refiner *refiner = ARENA_NEW(arena, Refiner, 1);
    const Points *candidates = &setup->candidates;
    const Distribution *marginals = setup->condition->target->marginals;
    double per_axis = pow((double)candidates->count, 1.0 / candidates->dimension);
    for (int i = 0; marginals && i < candidates->dimension; i++) {
        if (marginal_is_discrete(&marginals[i]))
            continue;
        double *values = ARENA_NEW(arena, double, candidates->count);
        for (size_t c = 0; c < candidates->count; c++)
            values[c] = points_row(candidates, c)[i];
        gsl_sort(values, 1, candidates->count);
        size_t count = 1;
        for (size_t c = 1; c < candidates->count; c++)
            if (values[c] != values[count - 1])
                values[count++] = values[c];
        /* Scattered points have no rows and columns, so the search reaches as far as those of a grid would be apart. */
        bool scattered = candidates->dimension > 1 && count == candidates->count;
        refiner->axes[i].values = values;
        refiner->axes[i].count = count;
        refiner->axes[i].reach = scattered ? (size_t)ceil((double)count / per_axis) : 1;
    }
    return refiner;
}

typedef struct {
    const Design *design;
    void *state;
    const Knowledge *knowledge;
    double *x;
    double best_score, best_value;
} Search;

static double try_value(Search *search, int input, double value) {
    search->x[input] = value;
    double score = search->design->score(search->state, search->knowledge, search->x);
    if (least_tied_with(score) > search->best_score) {
        search->best_score = score;
        search->best_value = value;
    }
    return score;
}

/* GSL's minimisers need an inner point that beats both ends, which a best candidate at the edge does not give. */
static void golden_section(Search *search, int input, double low, double high) {
    const double ratio = (sqrt(5) - 1) / 2;
    double left = high - ratio * (high - low), right = low + ratio * (high - low);
    double left_score = try_value(search, input, left), right_score = try_value(search, input, right);
    for (int section = 0; section < SECTIONS; section++) {
        if (left_score >= right_score) {
            high = right;
            right = left;
            right_score = left_score;
            left = high - ratio * (high - low);
            left_score = try_value(search, input, left);
        } else {
            low = left;
            left = right;
            left_score = right_score;
            right = low + ratio * (high - low);
            right_score = try_value(search, input, right);
        }
    }
}

bool refine(const Refiner *refiner, const Design *design, void *state, const Knowledge *knowledge, double *x) {
    Search search = {design, state, knowledge, x, design->score(state, knowledge, x), 0};
    bool moved = false;
    for (int i = 0; i < knowledge->setup->candidates.dimension; i++) {
        const double *values = refiner->axes[i].values, start = x[i];
        size_t count = refiner->axes[i].count, reach = refiner->axes[i].reach, at = 0;
        if (count < 2)
            continue;
        while (values[at] < start)
            at++;
        search.best_value = start;
        golden_section(&search, i, values[at - smaller(at, reach)], values[smaller(at + reach, count - 1)]);
        x[i] = search.best_value;
        moved |= x[i] != start;
    }
    return moved;
}
