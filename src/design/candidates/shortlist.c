#include "design/candidates/shortlist.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ANCHORS = 96, INFORMATIVE_STRETCHES = 64 };

static void find_anchors(Shortlist *shortlist, const Setup *setup, const UnitCube *cube, Arena *arena) {
    const Points *candidates = &setup->candidates;
    double *coordinates = NEW(double, candidates->count * candidates->dimension), place[MAX_INPUTS];
    unit_cube_locate(cube, candidates, coordinates);
    Points located = {candidates->count, candidates->dimension, coordinates};
    Points spread = target_spread(&cube->target, MAX_ANCHORS, arena);
    shortlist->anchor_count = spread.count;
    shortlist->anchors = ARENA_NEW(arena, size_t, spread.count);
    for (size_t i = 0; i < spread.count; i++) {
        unit_cube_locate(cube, &(Points){1, spread.dimension, points_row(&spread, i)}, place);
        shortlist->anchors[i] = unit_cube_nearest(&located, place);
    }
    deallocate(coordinates);
}

Shortlist shortlist_make(const Setup *setup, const UnitCube *cube, size_t limit, Arena *arena) {
    const Points *candidates = &setup->candidates;
    Shortlist shortlist = {.points = *candidates, .whole = candidates->count <= limit};
    shortlist.limit = smaller(limit, candidates->count);
    shortlist.candidates = ARENA_NEW(arena, size_t, shortlist.limit);
    if (shortlist.whole) {
        for (size_t c = 0; c < candidates->count; c++)
            shortlist.candidates[c] = c;
        return shortlist;
    }
    shortlist.values = ARENA_NEW(arena, double, limit * candidates->dimension);
    shortlist.points = (Points){0, candidates->dimension, shortlist.values};
    shortlist.bounds = ARENA_NEW(arena, double, candidates->count);
    shortlist.listed = ARENA_NEW(arena, bool, candidates->count);
    find_anchors(&shortlist, setup, cube, arena);
    return shortlist;
}

static void list_informative(Shortlist *shortlist, const Knowledge *knowledge) {
    size_t count = knowledge->setup->candidates.count;
    knowledge->posterior->information->bounds(knowledge->posterior, shortlist->bounds);
    for (size_t stretch = 0; stretch < INFORMATIVE_STRETCHES; stretch++) {
        size_t best = NO_CANDIDATE, end = (stretch + 1) * count / INFORMATIVE_STRETCHES;
        for (size_t c = stretch * count / INFORMATIVE_STRETCHES; c < end; c++)
            if (!is_spent(knowledge, c) && (best == NO_CANDIDATE || shortlist->bounds[c] > shortlist->bounds[best]))
                best = c;
        if (best != NO_CANDIDATE)
            shortlist->listed[best] = true;
    }
}

/* Fills the room that is left, with one draw from each of as many stretches of the other unspent candidates. */
static void list_sample(Shortlist *shortlist, const Knowledge *knowledge) {
    size_t count = knowledge->setup->candidates.count, room = shortlist->limit, others = 0;
    for (size_t c = 0; c < count; c++) {
        room -= shortlist->listed[c];
        others += !shortlist->listed[c] && !is_spent(knowledge, c);
    }
    room = smaller(room, others);
    Stream stream;
    stream_open(&stream, knowledge->key, "shortlist", NULL);
    stream_seek(&stream, knowledge->inputs.count);
    for (size_t stretch = 0, passed = 0, c = 0; stretch < room; stretch++) {
        size_t first = stretch * others / room, length = (stretch + 1) * others / room - first;
        size_t drawn = first + smaller((size_t)(stream_uniform(&stream) * length), length - 1);
        for (; passed <= drawn; c++)
            passed += !shortlist->listed[c] && !is_spent(knowledge, c);
        shortlist->listed[c - 1] = true;
    }
}

void shortlist_renew(Shortlist *shortlist, const Knowledge *knowledge) {
    if (shortlist->whole)
        return;
    const Points *candidates = &knowledge->setup->candidates;
    memset(shortlist->listed, 0, candidates->count * sizeof(bool));
    for (size_t i = 0; i < shortlist->anchor_count; i++)
        shortlist->listed[shortlist->anchors[i]] = !is_spent(knowledge, shortlist->anchors[i]);
    list_informative(shortlist, knowledge);
    list_sample(shortlist, knowledge);

    size_t count = 0, dimension = candidates->dimension;
    for (size_t c = 0; c < candidates->count; c++) {
        if (!shortlist->listed[c])
            continue;
        memcpy(shortlist->values + count * dimension, points_row(candidates, c), dimension * sizeof(double));
        shortlist->candidates[count++] = c;
    }
    shortlist->points.count = count;
}

size_t shortlist_unspent(const Shortlist *shortlist, const Knowledge *knowledge) {
    size_t count = 0;
    for (size_t i = 0; i < shortlist->points.count; i++)
        count += !is_spent(knowledge, shortlist->candidates[i]);
    return count;
}

size_t shortlist_best(const Shortlist *shortlist, const Knowledge *knowledge, const double *scores) {
    const size_t *candidates = shortlist->candidates;
    size_t best = NO_CANDIDATE;
    for (size_t i = 0; i < shortlist->points.count; i++)
        if (!is_spent(knowledge, candidates[i]) &&
            (best == NO_CANDIDATE || scores[i] > scores[best] || isnan(scores[best])))
            best = i;
    double tied = best == NO_CANDIDATE ? NAN : scores[best] - 1e-10 * fabs(scores[best]);
    for (size_t i = 0; i < shortlist->points.count; i++)
        if (scores[i] >= tied && !is_spent(knowledge, candidates[i]) &&
            candidate_precedes(knowledge->setup, candidates[i], candidates[best]))
            best = i;
    return best;
}
