#include "design/quadrature/designs.h"

#include "design/quadrature/information.h"

typedef struct {
    Information *information;
    double *scores;
} Ranking;

static void *create_about(const Setup *setup, InformationSubject subject, Arena *arena) {
    Ranking *state = ARENA_NEW(arena, Ranking, 1);
    *state = (Ranking){information_new(setup, subject, INFORMATION_FOR_RANKING),
                       ARENA_NEW(arena, double, setup->candidates.count)};
    return state;
}

static void *create_adaptive(const Setup *setup, Arena *arena) {
    return create_about(setup, ABOUT_PARAMETERS, arena);
}

static void *create_focused(const Setup *setup, Arena *arena) {
    return create_about(setup, ABOUT_FOCUS, arena);
}

static void *create_discriminate(const Setup *setup, Arena *arena) {
    return create_about(setup, ABOUT_MEMBER, arena);
}

static void free_state(void *state) {
    information_free(((Ranking *)state)->information);
}

static double score(void *state, const Knowledge *knowledge, const double *x) {
    (void)knowledge;
    return information_at(((Ranking *)state)->information, x);
}

static void prepare(void *state, const Knowledge *knowledge) {
    information_take(((Ranking *)state)->information, knowledge->posterior);
}

static size_t choose(void *context, const Knowledge *knowledge) {
    Ranking *state = context;
    prepare(state, knowledge);
    return best_by_score(score, state, knowledge, &knowledge->setup->candidates, state->scores);
}

#define METHODS .free = free_state, .choose = choose, .score = score, .prepare = prepare, .draws_nothing = true

const Design adaptive_by_quadrature = {.create = create_adaptive, METHODS};
const Design focused_by_quadrature = {.create = create_focused, METHODS};
const Design discriminate_by_quadrature = {.create = create_discriminate, METHODS};
