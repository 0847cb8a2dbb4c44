#include "experiment/learner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "design/candidates/openings.h"
#include "design/candidates/refine.h"
#include "design/candidates/set.h"
#include "study/candidates.h"

struct Learner {
    Setup setup;
    Failure failure;
    Belief belief;
    const Design *design;
    void *design_state;
    Openings *openings;
    Refiner *refiner;
    Target target;
    CandidateSet set;

    StreamKey key;
    Stream input_stream, explore_stream; /* a section for each step */
    TrialLog log;
    double next[MAX_INPUTS];
    Arena arena;
};

Learner *learner_new(const Condition *condition, const Kernels *kernels) {
    Learner *learner = NEW(Learner, 1);
    Arena *arena = &learner->arena;
    learner->setup = (Setup){kernels, condition, candidates_build(condition, arena), &learner->failure, &learner->log};
    learner->log.dimension = condition->target->dimension;
    learner->belief = belief_make(&learner->setup);
    learner->target = target_make(condition->target, arena);
    learner->set = candidate_set_make(&learner->setup, arena);
    learner->design = design_of(condition->design);
    if (learner->design->create)
        learner->design_state = learner->design->create(&learner->setup, arena);
    learner->openings = openings_new(condition, learner->design, arena);
    if (condition->refine && learner->design->score)
        learner->refiner = refiner_new(&learner->setup, arena);
    return learner;
}

void learner_free(Learner *learner) {
    if (!learner)
        return;
    if (learner->design->free)
        learner->design->free(learner->design_state);
    belief_free(&learner->belief);
    trial_log_free(&learner->log);
    arena_free(&learner->arena);
    free(learner);
}

static Knowledge knowledge_of(const Learner *learner) {
    return (Knowledge){.setup = &learner->setup,
                       .posterior = learner->belief.in_force,
                       .key = learner->key,
                       .inputs = trial_log_inputs(&learner->log),
                       .responses = learner->log.responses,
                       .spent = learner->set.spent};
}

static void update_design(Learner *learner) {
    Knowledge knowledge = knowledge_of(learner);
    if (learner->design->update && !failed(&learner->failure))
        learner->design->update(learner->design_state, &knowledge);
}

void learner_reset(Learner *learner, StreamKey key) {
    learner->failure.status = STATUS_PENDING;
    learner->key = key;
    learner->log.count = 0;
    stream_open(&learner->input_stream, key, "inputs", NULL);
    stream_open(&learner->explore_stream, key, "explore", NULL);
    candidate_set_reset(&learner->set);
    openings_restart(learner->openings);
    belief_reset(&learner->belief, key);
    update_design(learner);
}

static bool explores(Learner *learner) {
    double chance = learner->setup.condition->explore;
    stream_seek(&learner->explore_stream, learner->log.count);
    return chance > 0 && stream_uniform(&learner->explore_stream) < chance;
}

static Site draw_from_target(Learner *learner) {
    const CandidateSet *set = &learner->set;
    stream_seek(&learner->input_stream, learner->log.count);
    if (set->spent)
        return setup_site(&learner->setup, candidate_set_draw(set, stream_uniform(&learner->input_stream)));
    size_t row = target_draw(&learner->target, &learner->input_stream, learner->next);
    return (Site){learner->next, set->target_weights ? row : candidate_set_find(set, learner->next)};
}

static Site choose(Learner *learner) {
    Knowledge knowledge = knowledge_of(learner);
    size_t candidate = explores(learner)
                           ? NO_CANDIDATE
                           : openings_choose(learner->openings, learner->design, learner->design_state, &knowledge);
    if (candidate == NO_CANDIDATE)
        return draw_from_target(learner);
    Site site = setup_site(&learner->setup, candidate);
    if (!learner->refiner || failed(&learner->failure))
        return site;
    memcpy(learner->next, site.x, (size_t)learner->setup.candidates.dimension * sizeof(double));
    bool moved = refine(learner->refiner, learner->design, learner->design_state, &knowledge, learner->next);
    return moved ? (Site){learner->next, NO_CANDIDATE} : site;
}

Site learner_next(Learner *learner) {
    Site none = {NULL, NO_CANDIDATE};
    if (failed(&learner->failure) || learner->set.unspent == 0)
        return none;
    Site site = choose(learner);
    return failed(&learner->failure) ? none : site;
}

double learner_observe(Learner *learner, Site site, double y) {
    if (failed(&learner->failure))
        return NAN;
    size_t dimension = (size_t)learner->setup.candidates.dimension, bytes = dimension * sizeof(double);
    size_t candidate = site.candidate != NO_CANDIDATE ? site.candidate : candidate_set_find(&learner->set, site.x);
    /* A near match is enough to cross a candidate off, but its tables hold for its exact value alone. */
    bool exact =
        candidate != NO_CANDIDATE && memcmp(site.x, points_row(&learner->setup.candidates, candidate), bytes) == 0;
    trial_log_add(&learner->log, site.x, candidate, y);
    double log_loss = belief_observe(&learner->belief, (Site){site.x, exact ? candidate : NO_CANDIDATE}, y);
    if (failed(&learner->failure)) {
        learner->log.count--;
        return NAN;
    }
    candidate_set_spend(&learner->set, candidate);
    openings_follow(learner->openings, exact ? candidate : NO_CANDIDATE, y);
    update_design(learner);
    return log_loss;
}

const Setup *learner_setup(const Learner *learner) {
    return &learner->setup;
}

Belief *learner_belief(Learner *learner) {
    return &learner->belief;
}
