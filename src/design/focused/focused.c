/* The candidate with the greatest mutual information between y and the focus alone. That is never more than the
 * information about all the parameters, so the posterior's bounds on this rule most candidates out. */
#include <float.h>
#include <math.h>

#include "base/text.h"
#include "design/design.h"
#include "design/focused/linear.h"
#include "design/focused/quasi_random.h"
#include "design/focused/sampled.h"
#include "design/quadrature/designs.h"

/* Nats. Less than this, a weighted sample in single precision cannot tell from none. */
#define LEAST_SAMPLED 1e-6

typedef struct {
    bool no_nuisance; /* the focus is the only parameter */
    LinearFocus *linear;
    Sampled *on_posterior, *on_points;
    Sampled *in_use; /* one of those two, unless the focus is linear */

    /* The points reach further than the particles, perhaps to where the model is invalid. That fails no experiment. */
    QuasiRandom *points;
    Setup points_setup;
    Failure points_failure;

    double *bounds, *scores;
    size_t last_choice;
    void *adaptive;
    bool follows_adaptive; /* at this step */
} Focused;

extern const Design adaptive_design;

static bool check(const Condition *condition, Place place, Error *error) {
    const Model *model = condition->model;
    if (condition->focus < 0)
        return fail_at(error, place, "the design 'focused' needs a 'focus': the name of the quantity to learn about");
    if (model->kind != MODEL_FORMULA)
        return fail_at(error, place,
                       "the design 'focused' cannot be used with '%s', a model with members; 'discriminate' learns "
                       "which member is right",
                       excerpt(model->name).text);
    return !model_has_states(model) ||
           fail_at(error, place,
                   "the design 'focused' cannot be used with the model '%s', whose response depends on the trials "
                   "before; use 'adaptive'",
                   excerpt(model->name).text);
}

static void *create(const Setup *setup, Arena *arena) {
    const Condition *condition = setup->condition;
    Focused *state = ARENA_NEW(arena, Focused, 1);
    state->adaptive = adaptive_design.create(setup, arena);
    state->no_nuisance = condition->model->process->parameter_count == 1 && condition->focus == 0;
    if (state->no_nuisance)
        return state;
    state->linear = linear_new(setup, arena);
    state->on_posterior = state->linear ? NULL : sampled_new(setup);
    state->points_setup = *setup;
    state->points_setup.failure = &state->points_failure;
    state->points = quasi_random_new(&state->points_setup, arena);
    state->on_points = state->points ? sampled_new(&state->points_setup) : NULL;
    state->bounds = ARENA_NEW(arena, double, setup->candidates.count);
    state->scores = ARENA_NEW(arena, double, setup->candidates.count);
    return state;
}

static void focused_free(void *context) {
    Focused *state = context;
    sampled_free(state->on_posterior);
    sampled_free(state->on_points);
    quasi_random_free(state->points);
}

static double information(Focused *state, const Knowledge *knowledge, Site site, double to_beat) {
    if (state->linear)
        return linear_information(state->linear, knowledge->posterior, site.x);
    return sampled_information(state->in_use, site, to_beat);
}

/* Scores a candidate unless its bound loses or it has been scored, and returns the best score so far. */
static double consider(Focused *state, const Knowledge *knowledge, size_t candidate, double best, double least) {
    /* What is ruled out depends on what was asked before, so the margin keeps rounding from ever deciding. */
    double to_beat = 0.99 * fmax(best, least) - least / 2;
    if (state->bounds[candidate] < to_beat || is_spent(knowledge, candidate))
        return best;
    state->bounds[candidate] = -INFINITY;
    state->scores[candidate] = information(state, knowledge, setup_site(knowledge->setup, candidate), to_beat);
    return fmax(best, state->scores[candidate]);
}

/* NO_CANDIDATE if none has the `least` information. The highest bound and the last choice go first, as one of them is
 * likely to rule out most of the others. */
static size_t best_within_bounds(Focused *state, const Knowledge *knowledge, double least) {
    const Setup *setup = knowledge->setup;
    for (size_t c = 0; c < setup->candidates.count; c++)
        state->scores[c] = -INFINITY;
    double best = consider(state, knowledge, first_best(knowledge, state->bounds), 0, least);
    best = consider(state, knowledge, state->last_choice, best, least);
    for (size_t c = 0; c < setup->candidates.count && !failed(setup->failure); c++)
        best = consider(state, knowledge, c, best, least);
    if (best < least)
        return NO_CANDIDATE;
    state->last_choice = first_best(knowledge, state->scores);
    return state->last_choice;
}

/* False if the points cannot stand for the posterior. Its own bounds do not hold for them. */
static bool choose_on_points(Focused *state, const Knowledge *knowledge, const ParameterSample *particles,
                             size_t *choice) {
    ParameterSample sample = quasi_random_sample(state->points, particles, knowledge->posterior->rate);
    if (sample.count == 0)
        return false;
    state->points_failure.status = STATUS_PENDING;
    state->in_use = state->on_points;
    sampled_update(state->in_use, &sample);
    for (size_t c = 0; c < knowledge->setup->candidates.count; c++)
        state->bounds[c] = INFINITY;
    *choice = best_within_bounds(state, knowledge, LEAST_SAMPLED);
    return !failed(&state->points_failure);
}

/* NO_CANDIDATE if no answer would say anything of the focus. */
static size_t most_informative(Focused *state, const Knowledge *knowledge) {
    Posterior *posterior = knowledge->posterior;
    if (state->linear) {
        linear_update(state->linear, posterior);
    } else {
        ParameterSample sample = posterior->belief->parameter_sample(posterior, 0);
        size_t choice = NO_CANDIDATE;
        if (state->points && choose_on_points(state, knowledge, &sample, &choice))
            return choice;
        state->in_use = state->on_posterior;
        sampled_update(state->in_use, &sample);
        if (sampled_focus_entropy(state->in_use) < LEAST_SAMPLED)
            return NO_CANDIDATE;
    }
    posterior->information->bounds(posterior, state->bounds);
    return best_within_bounds(state, knowledge, state->linear ? DBL_MIN : LEAST_SAMPLED);
}

static size_t choose(void *context, const Knowledge *knowledge) {
    Focused *state = context;
    size_t choice = state->no_nuisance ? NO_CANDIDATE : most_informative(state, knowledge);
    /* What is learnt of the other parameters may let a later answer speak of the focus. */
    state->follows_adaptive = choice == NO_CANDIDATE;
    return state->follows_adaptive ? adaptive_design.choose(state->adaptive, knowledge) : choice;
}

static double score(void *context, const Knowledge *knowledge, const double *x) {
    Focused *state = context;
    if (state->follows_adaptive)
        return adaptive_design.score(state->adaptive, knowledge, x);
    state->points_failure.status = STATUS_PENDING;
    double found = information(state, knowledge, (Site){x, NO_CANDIDATE}, 0);
    return failed(&state->points_failure) ? 0 : found;
}

const Design focused_design = {.traits.check = check,
                               .traits.by_quadrature = &focused_by_quadrature.traits,
                               .create = create,
                               .free = focused_free,
                               .choose = choose,
                               .score = score,
                               .draws_nothing = true};
