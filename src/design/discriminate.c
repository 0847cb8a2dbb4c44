/* The candidate with the greatest mutual information between y and the member of the model: Cavagnaro, Myung, Pitt and
 * Kujala (2010), Adaptive design optimization, Neural Computation 22. */
#include <math.h>

#include "base/text.h"
#include "design/quadrature/designs.h"

typedef struct {
    double *scores;
    Mixture mixture;
} Discriminate;

static bool check(const Condition *condition, Place place, Error *error) {
    return condition->model->kind != MODEL_FORMULA ||
           fail_at(error, place,
                   "the design 'discriminate' needs a model with members (one_of or nested), and '%s' has none",
                   excerpt(condition->model->name).text);
}

static void *create(const Setup *setup, Arena *arena) {
    Discriminate *state = ARENA_NEW(arena, Discriminate, 1);
    state->scores = ARENA_NEW(arena, double, setup->candidates.count);
    return state;
}

static void discriminate_free(void *state) {
    mixture_free(&((Discriminate *)state)->mixture);
}

static double member_information(Discriminate *state, const Knowledge *knowledge, Site site) {
    state->mixture.count = 0;
    knowledge->posterior->information->forecast(knowledge->posterior, site, &state->mixture);
    Entropies entropies = mixture_entropies(&state->mixture, knowledge->setup->kernels);
    return fmax(entropies.whole - entropies.given_member, 0);
}

static size_t choose(void *context, const Knowledge *knowledge) {
    Discriminate *state = context;
    const Setup *setup = knowledge->setup;
    for (size_t c = 0; c < setup->candidates.count && !failed(setup->failure); c++)
        if (!is_spent(knowledge, c))
            state->scores[c] = member_information(state, knowledge, setup_site(setup, c));
    return first_best(knowledge, state->scores);
}

static double score(void *state, const Knowledge *knowledge, const double *x) {
    return member_information(state, knowledge, (Site){x, NO_CANDIDATE});
}

const Design discriminate_design = {.traits = {.check = check, .by_quadrature = &discriminate_by_quadrature.traits},
                                    .create = create,
                                    .free = discriminate_free,
                                    .choose = choose,
                                    .score = score,
                                    .draws_nothing = true};
