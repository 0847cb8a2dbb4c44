#include "design/candidates/set.h"

#include <math.h>
#include <string.h>

static bool identifies(const CandidateSet *set, int input) {
    return input_is_seen(set->condition->roles[input]) && !input_is_filled_in(set->condition, input);
}

/* Real data come with fewer digits than a candidate has. */
static bool is_near(double value, double candidate) {
    return fabs(value - candidate) <= 1e-8 * fabs(candidate);
}

static bool is_equal(double value, double candidate) {
    return value == candidate;
}

static bool agrees(const CandidateSet *set, const double *x, size_t candidate, bool (*same)(double, double)) {
    for (int i = 0; i < set->candidates.dimension; i++)
        if (identifies(set, i) && !same(x[i], points_row(&set->candidates, candidate)[i]))
            return false;
    return true;
}

static size_t *slot_of(const CandidateSet *set, const double *x) {
    uint64_t hash = 0, bits = 0;
    for (int i = 0; i < set->candidates.dimension; i++) {
        double value = identifies(set, i) ? x[i] + 0.0 : 0;
        memcpy(&bits, &value, sizeof bits);
        hash = (hash ^ (hash >> 29) ^ bits ^ (bits >> 32)) * UINT64_C(0x9E3779B97F4A7C15);
    }
    size_t slot = (hash >> 32) * set->slot_count >> 32;
    while (set->slots[slot] != NO_CANDIDATE && !agrees(set, x, set->slots[slot], is_equal))
        slot = (slot + 1) % set->slot_count;
    return &set->slots[slot];
}

static void make_room_for_given(CandidateSet *set, Arena *arena) {
    const Points *candidates = &set->candidates;
    bool filled_in = false, matched = set->condition->holdout > 0;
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
    size_t count = setup->candidates.count;
    CandidateSet set = {.condition = condition,
                        .candidates = setup->candidates,
                        .present = setup->candidates,
                        .target_weights = condition->candidate_space ? NULL : condition->target->row_weights,
                        .slots = ARENA_NEW(arena, size_t, 2 * count),
                        .slot_count = 2 * count,
                        .twins = ARENA_NEW(arena, size_t, count),
                        .spent = condition->repeats ? NULL : ARENA_NEW(arena, bool, count)};
    for (size_t slot = 0; slot < set.slot_count; slot++)
        set.slots[slot] = NO_CANDIDATE;
    for (size_t c = count; c-- > 0;) {
        size_t *slot = slot_of(&set, points_row(&set.candidates, c));
        set.twins[c] = *slot;
        *slot = c;
    }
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

void candidate_set_give(CandidateSet *set, const double *x) {
    int dimension = set->candidates.dimension;
    for (size_t c = 0; c < set->candidates.count; c++) {
        bool absent = set->held_out && set->held_out[c];
        for (int i = 0; i < dimension; i++) {
            if (input_is_filled_in(set->condition, i))
                set->filled_in[c * (size_t)dimension + (size_t)i] = x[i];
            else if (set->condition->roles[i] == INPUT_GIVEN)
                absent = absent || !is_near(x[i], points_row(&set->candidates, c)[i]);
        }
        if (set->absent)
            set->absent[c] = absent;
    }
}

void candidate_set_spend(CandidateSet *set, size_t candidate) {
    if (set->spent && candidate != NO_CANDIDATE)
        set->spent[candidate] = true;
}

static size_t available_twin(const CandidateSet *set, size_t candidate) {
    while (candidate != NO_CANDIDATE && !candidate_is_available(set, candidate) &&
           set->twins[candidate] != NO_CANDIDATE)
        candidate = set->twins[candidate];
    return candidate;
}

size_t candidate_set_find_exact(const CandidateSet *set, const double *x) {
    return available_twin(set, *slot_of(set, x));
}

size_t candidate_set_find(const CandidateSet *set, const double *x) {
    size_t found = *slot_of(set, x);
    for (size_t c = 0; found == NO_CANDIDATE && c < set->candidates.count; c++)
        if (agrees(set, x, c, is_near))
            found = c;
    return available_twin(set, found);
}

size_t candidate_set_draw(const CandidateSet *set, const bool *barred, double uniform) {
    size_t count = set->candidates.count, open = 0, last = 0;
    double total = 0;
    for (size_t c = 0; c < count; c++) {
        open += !barred[c];
        total += barred[c] || !set->target_weights ? 0 : set->target_weights[c];
    }
    const double *weights = total > 0 ? set->target_weights : NULL;
    double mass = uniform * (weights ? total : (double)open);
    for (size_t c = 0; c < count && mass >= 0; c++) {
        double weight = weights ? weights[c] : 1;
        if (barred[c] || weight == 0)
            continue;
        last = c;
        mass -= weight;
    }
    return last;
}
