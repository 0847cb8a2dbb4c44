/* The candidate with the greatest mutual information between y and the focus alone. That is never more than the
 * information about all the parameters, so the posterior's bounds on this rule most candidates out. */
#include <float.h>
#include <math.h>

#include "design/design.h"
#include "design/focused/linear.h"
#include "design/focused/sampled.h"

/* Nats. Less than this, a weighted sample in single precision cannot tell from none. */
#define LEAST_SAMPLED 1e-6

typedef struct {
    bool no_nuisance; /* the focus is the only parameter */
    Linear *linear;   /* this or the next, if there is a nuisance */
    Sampled *sampled;
    double *bounds, *scores;
    size_t last_choice;
    void *adaptive;
    bool follows_adaptive; /* at this step */
} Focused;

extern const Design adaptive_design;

static void *create(const Setup *setup, Arena *arena) {
    const Condition *condition = setup->condition;
    Focused *state = ARENA_NEW(arena, Focused, 1);
    state->adaptive = adaptive_design.create(setup, arena);
    state->no_nuisance = condition->model->process->parameter_count == 1 && condition->focus == 0;
    if (state->no_nuisance)
        return state;
    state->linear = linear_new(setup, arena);
    state->sampled = state->linear ? NULL : sampled_new(setup);
    state->bounds = ARENA_NEW(arena, double, setup->candidates.count);
    state->scores = ARENA_NEW(arena, double, setup->candidates.count);
    return state;
}

static void focused_free(void *state) {
    sampled_free(((Focused *)state)->sampled);
}

static double information(Focused *state, const Knowledge *knowledge, Site site, double to_beat) {
    if (state->linear)
        return linear_information(state->linear, knowledge->posterior, site.x);
    return sampled_information(state->sampled, site, to_beat);
}

static bool is_open(const Knowledge *knowledge, size_t candidate) {
    return !knowledge->spent || !knowledge->spent[candidate];
}

/* Scores the candidates that may win, and returns the best score. The last choice goes first, as it is likely to rule
 * out most of the others. */
static double score_candidates(Focused *state, const Knowledge *knowledge, double least) {
    const Setup *setup = knowledge->setup;
    Posterior *posterior = knowledge->posterior;
    posterior->information->bounds(posterior, state->bounds);
    size_t first = is_open(knowledge, state->last_choice) ? state->last_choice : first_best(knowledge, state->bounds);
    double best = state->scores[first] = information(state, knowledge, setup_site(setup, first), 0);
    for (size_t c = 0; c < setup->candidates.count && !failed(setup->failure); c++) {
        if (c == first)
            continue;
        /* What is ruled out depends on what was asked before, so the margin keeps rounding from ever deciding. */
        double to_beat = 0.99 * fmax(best, least) - least / 2;
        state->scores[c] = -INFINITY;
        if (state->bounds[c] < to_beat || !is_open(knowledge, c))
            continue;
        state->scores[c] = information(state, knowledge, setup_site(setup, c), to_beat);
        best = fmax(best, state->scores[c]);
    }
    return best;
}

/* NO_CANDIDATE if no answer would say anything of the focus. */
static size_t most_informative(Focused *state, const Knowledge *knowledge) {
    double least = state->linear ? DBL_MIN : LEAST_SAMPLED;
    if (state->linear) {
        linear_update(state->linear, knowledge->posterior);
    } else {
        sampled_update(state->sampled, knowledge->posterior);
        if (sampled_focus_entropy(state->sampled) < least)
            return NO_CANDIDATE;
    }
    if (score_candidates(state, knowledge, least) < least)
        return NO_CANDIDATE;
    state->last_choice = first_best(knowledge, state->scores);
    return state->last_choice;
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
    return information(state, knowledge, (Site){x, NO_CANDIDATE}, 0);
}

const Design focused_design = {
    .create = create, .free = focused_free, .choose = choose, .score = score, .draws_nothing = true};
