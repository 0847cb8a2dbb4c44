#include "design/candidates/set.h"

#include <string.h>

/* Real data come with fewer digits than a candidate has. */
static uint64_t rounded_bits(double value) {
    uint64_t bits = 0;
    value = value == 0 ? 0 : value;
    memcpy(&bits, &value, sizeof bits);
    return (bits + (UINT64_C(1) << 21)) >> 22;
}

static size_t *slot_of(const CandidateSet *set, const double *x) {
    int dimension = set->candidates.dimension;
    uint64_t hash = 0;
    for (int i = 0; i < dimension; i++)
        hash = (hash ^ (hash >> 29) ^ rounded_bits(x[i])) * UINT64_C(0x9E3779B97F4A7C15);
    for (size_t slot = (hash >> 32) * set->slot_count >> 32;; slot = (slot + 1) % set->slot_count) {
        int same = 0;
        while (set->slots[slot] != NO_CANDIDATE && same < dimension &&
               rounded_bits(points_row(&set->candidates, set->slots[slot])[same]) == rounded_bits(x[same]))
            same++;
        if (set->slots[slot] == NO_CANDIDATE || same == dimension)
            return &set->slots[slot];
    }
}

CandidateSet candidate_set_make(const Setup *setup, Arena *arena) {
    const Condition *condition = setup->condition;
    size_t count = setup->candidates.count;
    CandidateSet set = {.candidates = setup->candidates,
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
    return set;
}

void candidate_set_reset(CandidateSet *set) {
    set->unspent = set->candidates.count;
    if (set->spent)
        memset(set->spent, 0, set->candidates.count * sizeof *set->spent);
}

void candidate_set_spend(CandidateSet *set, size_t candidate) {
    if (set->spent && candidate != NO_CANDIDATE && !set->spent[candidate]) {
        set->spent[candidate] = true;
        set->unspent--;
    }
}

size_t candidate_set_find(const CandidateSet *set, const double *x) {
    size_t found = *slot_of(set, x);
    while (found != NO_CANDIDATE && set->spent && set->spent[found] && set->twins[found] != NO_CANDIDATE)
        found = set->twins[found];
    return found;
}

size_t candidate_set_draw(const CandidateSet *set, double uniform) {
    size_t count = set->candidates.count, last = 0;
    double total = 0;
    for (size_t c = 0; set->target_weights && c < count; c++)
        total += set->spent[c] ? 0 : set->target_weights[c];
    const double *weights = total > 0 ? set->target_weights : NULL;
    double mass = uniform * (weights ? total : (double)set->unspent);
    for (size_t c = 0; c < count && mass >= 0; c++) {
        double weight = set->spent[c] ? 0 : weights ? weights[c] : 1;
        last = weight > 0 ? c : last;
        mass -= weight;
    }
    return last;
}
