#include "design/roster.h"

#include <string.h>

/* Real data come with fewer digits than a candidate has. */
static uint64_t rounded_bits(double value) {
    uint64_t bits = 0;
    value = value == 0 ? 0 : value;
    memcpy(&bits, &value, sizeof bits);
    return (bits + (UINT64_C(1) << 21)) >> 22;
}

static size_t *slot_of(const Roster *roster, const double *x) {
    int dimension = roster->candidates.dimension;
    uint64_t hash = 0;
    for (int i = 0; i < dimension; i++)
        hash = (hash ^ (hash >> 29) ^ rounded_bits(x[i])) * UINT64_C(0x9E3779B97F4A7C15);
    for (size_t slot = (hash >> 32) * roster->slot_count >> 32;; slot = (slot + 1) % roster->slot_count) {
        int same = 0;
        while (roster->slots[slot] != NO_CANDIDATE && same < dimension &&
               rounded_bits(points_row(&roster->candidates, roster->slots[slot])[same]) == rounded_bits(x[same]))
            same++;
        if (roster->slots[slot] == NO_CANDIDATE || same == dimension)
            return &roster->slots[slot];
    }
}

Roster roster_make(const Scene *scene, Arena *arena) {
    const Condition *condition = scene->condition;
    size_t count = scene->candidates.count;
    Roster roster = {.candidates = scene->candidates,
                     .target_weights = condition->candidate_space ? NULL : condition->target->row_weights,
                     .slots = ARENA_NEW(arena, size_t, 2 * count),
                     .slot_count = 2 * count,
                     .twins = ARENA_NEW(arena, size_t, count),
                     .spent = condition->repeats ? NULL : ARENA_NEW(arena, bool, count)};
    for (size_t slot = 0; slot < roster.slot_count; slot++)
        roster.slots[slot] = NO_CANDIDATE;
    for (size_t c = count; c-- > 0;) {
        size_t *slot = slot_of(&roster, points_row(&roster.candidates, c));
        roster.twins[c] = *slot;
        *slot = c;
    }
    return roster;
}

void roster_reset(Roster *roster) {
    roster->unspent = roster->candidates.count;
    if (roster->spent)
        memset(roster->spent, 0, roster->candidates.count * sizeof *roster->spent);
}

void roster_spend(Roster *roster, size_t candidate) {
    if (roster->spent && candidate != NO_CANDIDATE && !roster->spent[candidate]) {
        roster->spent[candidate] = true;
        roster->unspent--;
    }
}

size_t roster_find(const Roster *roster, const double *x) {
    size_t found = *slot_of(roster, x);
    while (found != NO_CANDIDATE && roster->spent && roster->spent[found] && roster->twins[found] != NO_CANDIDATE)
        found = roster->twins[found];
    return found;
}

size_t roster_draw(const Roster *roster, double uniform) {
    size_t count = roster->candidates.count, last = 0;
    double total = 0;
    for (size_t c = 0; roster->target_weights && c < count; c++)
        total += roster->spent[c] ? 0 : roster->target_weights[c];
    const double *weights = total > 0 ? roster->target_weights : NULL;
    double mass = uniform * (weights ? total : (double)roster->unspent);
    for (size_t c = 0; c < count && mass >= 0; c++) {
        double weight = roster->spent[c] ? 0 : weights ? weights[c] : 1;
        last = weight > 0 ? c : last;
        mass -= weight;
    }
    return last;
}
