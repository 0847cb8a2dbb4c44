/* The candidate with the greatest mutual information between y and the member of the model. */
#include <math.h>

#include "design/design.h"

typedef struct {
    double *scores;
    Mixture mixture;
} Discriminate;

static void *create(const Scene *scene, Arena *arena) {
    Discriminate *state = ARENA_NEW(arena, Discriminate, 1);
    state->scores = ARENA_NEW(arena, double, scene->candidates.count);
    return state;
}

static void discriminate_free(void *state) {
    mixture_free(&((Discriminate *)state)->mixture);
}

static double member_information(Discriminate *state, const Situation *situation, Site site) {
    state->mixture.count = 0;
    situation->posterior->type->forecast(situation->posterior, site, &state->mixture);
    Entropies entropies = mixture_entropies(&state->mixture, situation->scene->kernels);
    return fmax(entropies.whole - entropies.given_member, 0);
}

static size_t choose(void *context, const Situation *situation) {
    Discriminate *state = context;
    const Scene *scene = situation->scene;
    for (size_t c = 0; c < scene->candidates.count && !failed(scene->failure); c++)
        if (!(situation->spent && situation->spent[c]))
            state->scores[c] = member_information(state, situation, scene_site(scene, c));
    return first_best(situation, state->scores);
}

static double score(void *state, const Situation *situation, const double *x) {
    return member_information(state, situation, (Site){x, NO_CANDIDATE});
}

const Design discriminate_design = {
    .create = create, .free = discriminate_free, .choose = choose, .score = score, .draws_nothing = true};
