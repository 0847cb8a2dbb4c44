#include "design/candidates/openings.h"

#include "family/family.h"
#include "study/candidates.h"
#include "study/protocol.h"

/* An experiment adds only a few positions, since those far down a new line will not be met again. */
enum { MOST_POSITIONS = 1 << 16, NEW_EACH_EXPERIMENT = 4 };

typedef struct Position {
    size_t candidate; /* this and y are the observation that led here */
    double y;
    size_t choice;
    struct Position *first_sequel, *next_alternative;
} Position;

struct Openings {
    Position *positions, *present; /* `present` is NULL once the experiment has left them */
    size_t count, capacity, allowance;
};

Openings *openings_new(const Setup *setup, const Design *design, Arena *arena) {
    const Condition *condition = setup->condition;
    const Model *model = condition->model;
    bool left_to_chance = setup_bars_candidates(setup) || condition_has_role(condition, INPUT_GIVEN);
    if (!design->draws_nothing || left_to_chance || condition_searches(condition) ||
        condition->inference != INFERENCE_GRID || model_process_count(model) == 0)
        return NULL;
    /* No continuous answer comes twice, but the first choice precedes them all. */
    size_t capacity = model_process(model, 0)->family->discrete ? MOST_POSITIONS : 1;
    Openings *openings = ARENA_NEW(arena, Openings, 1);
    *openings = (Openings){.positions = ARENA_NEW(arena, Position, capacity), .count = 1, .capacity = capacity};
    openings->positions[0].choice = NO_CANDIDATE;
    return openings;
}

void openings_restart(Openings *openings) {
    if (!openings)
        return;
    openings->present = openings->positions;
    openings->allowance = smaller(NEW_EACH_EXPERIMENT, openings->capacity - openings->count);
}

void openings_follow(Openings *openings, size_t candidate, double y) {
    if (!openings || !openings->present)
        return;
    Position *before = openings->present, *after = before->first_sequel;
    while (after && !(after->candidate == candidate && after->y == y))
        after = after->next_alternative;
    if (!after && candidate != NO_CANDIDATE && openings->allowance > 0) {
        openings->allowance--;
        after = &openings->positions[openings->count++];
        *after = (Position){candidate, y, NO_CANDIDATE, NULL, before->first_sequel};
        before->first_sequel = after;
    }
    openings->present = after;
}

size_t openings_choose(Openings *openings, const Design *design, void *state, const Knowledge *knowledge) {
    Position *present = openings ? openings->present : NULL;
    if (present && present->choice != NO_CANDIDATE)
        return present->choice;
    size_t choice = design->choose(state, knowledge);
    if (present && !failed(knowledge->setup->failure))
        present->choice = choice;
    return choice;
}
