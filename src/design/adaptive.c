/* The candidate with the greatest mutual information between y and the parameters. Candidates are visited in the order
 * of an upper bound, until no bound can win. */
#include <gsl/gsl_sort.h>
#include <math.h>

#include "design/quadrature/designs.h"

typedef struct {
    double *scores, *rival_bounds;
    size_t *rivals, *order;
} Adaptive;

static void *create(const Setup *setup, Arena *arena) {
    size_t count = setup->candidates.count;
    Adaptive *state = ARENA_NEW(arena, Adaptive, 1);
    *state = (Adaptive){ARENA_NEW(arena, double, count), ARENA_NEW(arena, double, count),
                        ARENA_NEW(arena, size_t, count), ARENA_NEW(arena, size_t, count)};
    return state;
}

static size_t choose(void *context, const Knowledge *knowledge) {
    Adaptive *state = context;
    Posterior *posterior = knowledge->posterior;
    double *scores = state->scores;
    bool exact = posterior->information->bounds(posterior, scores);
    size_t leader = first_best(knowledge, scores), rival_count = 0;
    if (exact)
        return leader;

    scores[leader] = posterior->information->at_candidate(posterior, leader, -INFINITY);
    double to_beat = least_tied_with(scores[leader]);
    for (size_t c = 0; c < knowledge->setup->candidates.count; c++) {
        if (scores[c] >= to_beat && c != leader && !is_spent(knowledge, c)) {
            state->rival_bounds[rival_count] = scores[c];
            state->rivals[rival_count++] = c;
        }
    }
    gsl_sort_index(state->order, state->rival_bounds, 1, rival_count);
    while (rival_count-- > 0 && !failed(knowledge->setup->failure)) {
        size_t rival = state->rivals[state->order[rival_count]];
        if (scores[rival] < to_beat)
            break;
        scores[rival] = posterior->information->at_candidate(posterior, rival, to_beat);
        to_beat = fmax(to_beat, least_tied_with(scores[rival]));
    }
    return first_best(knowledge, scores);
}

static double score(void *context, const Knowledge *knowledge, const double *x) {
    (void)context;
    return knowledge->posterior->information->at(knowledge->posterior, x);
}

static void prepare(void *context, const Knowledge *knowledge) {
    (void)context;
    (void)knowledge;
}

const Design adaptive_design = {.traits.by_quadrature = &adaptive_by_quadrature.traits,
                                .create = create,
                                .choose = choose,
                                .score = score,
                                .prepare = prepare,
                                .draws_nothing = true};
