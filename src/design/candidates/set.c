#include "design/candidates/set.h"

#include <float.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "study/candidates.h"
#include "study/rounding.h"

static bool identifies(const CandidateSet *set, int input) {
    return input_is_seen(set->condition->roles[input]) && !input_is_filled_in(set->condition, input);
}

/* The values that a given input can take; none if it is continuous. */
static AxisValues given_values(const CandidateSet *set, int input, Arena *arena) {
    const InputSpace *target = set->condition->target;
    bool filled_in = input_is_filled_in(set->condition, input);
    if (filled_in && target->marginals)
        return has_continuous_part(&target->marginals[input]) ? (AxisValues){0}
                                                              : axis_values(&target->marginals[input], 0, arena);
    const Points *rows = filled_in ? &target->rows : &set->candidates;
    double *values = ARENA_NEW(arena, double, rows->count);
    for (size_t row = 0; row < rows->count; row++)
        values[row] = points_row(rows, row)[input];
    return (AxisValues){rows->count, values};
}

static double range_of(const double *values, size_t stride, size_t count) {
    return count > 0 ? gsl_stats_max(values, stride, count) - gsl_stats_min(values, stride, count) : 0;
}

static void make_room_for_given(CandidateSet *set, Arena *arena) {
    const Points *candidates = &set->candidates;
    bool filled_in = false, matched = set->held_out != NULL;
    for (int i = 0; i < candidates->dimension; i++) {
        filled_in = filled_in || input_is_filled_in(set->condition, i);
        matched = matched || (set->condition->roles[i] == INPUT_GIVEN && identifies(set, i));
    }
    if (filled_in)
        set->present.values = set->filled_in =
            arena_copy(arena, candidates->values, candidates->count * (size_t)candidates->dimension, sizeof(double));
    if (matched)
        set->absent = ARENA_NEW(arena, bool, candidates->count);
}

CandidateSet candidate_set_make(const Setup *setup, Arena *arena) {
    const Condition *condition = setup->condition;
    Points candidates = setup->candidates;
    bool are_target_rows = condition->target->table && !condition->feasible && !candidates_space(condition)->marginals;
    CandidateSet set = {.condition = condition,
                        .candidates = candidates,
                        .present = candidates,
                        .target_weights = are_target_rows ? condition->target->row_weights : NULL,
                        .held_out = setup->held_out,
                        .spent = condition->repeats ? NULL : ARENA_NEW(arena, bool, candidates.count)};
    bool reported[MAX_INPUTS], read[MAX_INPUTS], same = true;
    for (int i = 0; i < candidates.dimension; i++) {
        reported[i] = identifies(&set, i);
        read[i] = reported[i] && condition->distinguished[i];
        same = same && read[i] == reported[i];
        set.ranges[i] = range_of(candidates.values + i, (size_t)candidates.dimension, candidates.count);
        if (condition->roles[i] == INPUT_GIVEN) {
            set.given_values[i] = given_values(&set, i, arena);
            set.ranges[i] = range_of(set.given_values[i].values, 1, set.given_values[i].count);
        }
    }
    set.equal = classes_make(candidates, reported, arena);
    set.alike = same ? set.equal : classes_make(candidates, read, arena);
    make_room_for_given(&set, arena);
    return set;
}

void candidate_set_reset(CandidateSet *set) {
    size_t count = set->candidates.count;
    if (set->spent)
        memset(set->spent, 0, count * sizeof *set->spent);
    for (size_t c = 0; set->absent && c < count; c++)
        set->absent[c] = set->held_out && set->held_out[c];
    if (set->filled_in)
        memcpy(set->filled_in, set->candidates.values, count * (size_t)set->candidates.dimension * sizeof(double));
}

static double unrounded(AxisValues known, double typed, double range) {
    double nearest = INFINITY;
    for (size_t k = 0; k < known.count && nearest != typed; k++)
        nearest = fabs(known.values[k] - typed) < fabs(nearest - typed) ? known.values[k] : nearest;
    return nearest == typed || (known.count > 0 && fabs(nearest - typed) <= rounding_error(typed, range)) ? nearest
                                                                                                          : typed;
}

bool candidate_set_give(CandidateSet *set, const double *x) {
    const Condition *condition = set->condition;
    size_t dimension = (size_t)set->candidates.dimension;
    for (size_t i = 0; i < dimension; i++)
        if (condition->roles[i] == INPUT_GIVEN)
            set->given[i] = unrounded(set->given_values[i], x[i], set->ranges[i]);
    bool any_matches = false;
    for (size_t c = 0; c < set->candidates.count; c++) {
        bool matches = true;
        for (size_t i = 0; i < dimension; i++) {
            if (input_is_filled_in(condition, (int)i))
                set->filled_in[c * dimension + i] = set->given[i];
            else if (condition->roles[i] == INPUT_GIVEN)
                matches = matches && set->given[i] == points_row(&set->candidates, c)[i];
        }
        any_matches = any_matches || matches;
        if (set->absent)
            set->absent[c] = !matches || (set->held_out && set->held_out[c]);
    }
    return any_matches;
}

void candidate_set_spend(CandidateSet *set, size_t candidate) {
    if (set->spent && candidate != NO_CANDIDATE)
        set->spent[candidate] = true;
}

size_t candidate_set_find_exact(const CandidateSet *set, const double *x) {
    size_t candidate = classes_first(&set->equal, x);
    while (candidate != NO_CANDIDATE && !candidate_is_available(set, candidate) &&
           set->equal.next[candidate] != NO_CANDIDATE)
        candidate = set->equal.next[candidate];
    return candidate;
}

size_t candidate_set_find(const CandidateSet *set, const double *x) {
    size_t nearest = candidate_set_find_exact(set, x);
    if (nearest != NO_CANDIDATE)
        return nearest;
    double errors[MAX_INPUTS], least = INFINITY;
    for (int i = 0; i < set->candidates.dimension; i++)
        errors[i] = fmax(rounding_error(x[i], set->ranges[i]), DBL_MIN);
    for (size_t c = 0; c < set->candidates.count; c++) {
        double distance = 0;
        for (int i = 0; i < set->candidates.dimension && distance < least; i++) {
            double gap = set->equal.compared[i] ? fabs(x[i] - points_row(&set->candidates, c)[i]) / errors[i] : 0;
            distance += gap <= 1 ? gap * gap : INFINITY;
        }
        if (distance < least) {
            least = distance;
            nearest = c;
        }
    }
    return nearest == NO_CANDIDATE ? nearest : candidate_set_find_exact(set, points_row(&set->candidates, nearest));
}

/* Steps through a class, or through all candidates. */
static size_t after(const CandidateSet *set, const Classes *classes, size_t candidate) {
    if (classes)
        return classes->next[candidate];
    return candidate + 1 < set->candidates.count ? candidate + 1 : NO_CANDIDATE;
}

size_t candidate_set_draw(const CandidateSet *set, const bool *barred, const Classes *classes, size_t like,
                          double uniform) {
    size_t first = classes ? classes_first(classes, points_row(&set->candidates, like)) : 0;
    size_t open = 0, drawn = first;
    double total = 0;
    for (size_t c = first; c != NO_CANDIDATE; c = after(set, classes, c)) {
        if (barred && barred[c])
            continue;
        open++;
        total += set->target_weights ? set->target_weights[c] : 0;
    }
    const double *weights = total > 0 ? set->target_weights : NULL;
    double mass = uniform * (weights ? total : (double)open);
    for (size_t c = first; c != NO_CANDIDATE && mass >= 0; c = after(set, classes, c)) {
        double weight = weights ? weights[c] : 1;
        if ((barred && barred[c]) || weight == 0)
            continue;
        drawn = c;
        mass -= weight;
    }
    return drawn;
}
