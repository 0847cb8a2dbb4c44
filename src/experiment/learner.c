#include "experiment/learner.h"

#include <math.h>
#include <string.h>

#include "design/protocol/chooser.h"
#include "design/protocol/clauses.h"
#include "design/quadrature/information.h"
#include "experiment/holdout.h"
#include "experiment/session.h"
#include "study/blind.h"
#include "study/candidates.h"
#include "study/rounding.h"

struct Learner {
    const Condition *condition; /* with the truth, unlike the setup's */
    Setup setup;
    Failure failure;
    TrialLog log;
    Belief belief;
    CandidateSet set;
    Interpreter *interpreter; /* NULL without a protocol */
    Chooser *chooser;
    Information *information; /* made when first needed, if the model needs quadrature */

    Holdout holdout;
    InputSpace target; /* the setup's, which a holdout narrows */

    bool counts_inputs; /* the model uses here(), to which a rounded input must be its candidate */
    bool needs_given, has_given, stopped, abandoned;
    Tracks tracks;
    size_t last_track, cohorts;
    double next[MAX_INPUTS];
    double *means;
    Arena arena;
};

Learner *learner_new(const Condition *condition, const Kernels *kernels) {
    Learner *learner = NEW(Learner, 1);
    Arena *arena = &learner->arena;
    Condition *seen = blind_condition(condition, arena);
    Points candidates = candidates_build(condition, arena);
    learner->condition = condition;
    learner->holdout = holdout_make(condition, arena);
    learner->target = *seen->target;
    seen->target = &learner->target;
    learner->log.dimension = candidates.dimension;
    learner->setup = (Setup){kernels,           seen,          blind_points(condition, candidates, arena),
                             &learner->failure, &learner->log, learner->holdout.rows};
    learner->belief = belief_make(&learner->setup);
    learner->set = candidate_set_make(&learner->setup, arena);
    learner->interpreter = interpreter_new(&learner->setup, &learner->set);
    learner->chooser = chooser_new(&learner->setup, &learner->set, learner->interpreter, condition, candidates);
    learner->tracks.condition = seen;
    for (int m = 0; m < model_process_count(condition->model); m++)
        learner->counts_inputs = learner->counts_inputs || process_uses_here(model_process(condition->model, m));
    learner->needs_given = condition_has_role(condition, INPUT_GIVEN);
    learner->means = ARENA_NEW(arena, double, (size_t)condition->model->quantity_count);
    return learner;
}

void learner_free(Learner *learner) {
    if (!learner)
        return;
    information_free(learner->information);
    chooser_free(learner->chooser);
    interpreter_free(learner->interpreter);
    belief_free(&learner->belief);
    trial_log_free(&learner->log);
    tracks_free(&learner->tracks);
    arena_free(&learner->holdout.arena);
    arena_free(&learner->arena);
    deallocate(learner);
}

/* A moment whose inputs and y are those of the track's last trial. */
static Moment moment_at(const Learner *learner, size_t step, size_t number) {
    Track *track = &learner->tracks.list[number];
    return (Moment){learner->belief.in_force, step, {track->x, track->candidate}, track->y, track};
}

static void enter_after_trial(Learner *learner, size_t track) {
    interpreter_enter(learner->interpreter, moment_at(learner, learner->log.count, track));
}

/* Gives the track of the coming trial. */
static const Track *enter_before_trial(Learner *learner) {
    Moment moment = moment_at(learner, learner->log.count + 1, tracks_find(&learner->tracks, learner->set.given));
    if (!learner->interpreter)
        return moment.track;
    double x[MAX_INPUTS];
    for (int i = 0; i < learner->log.dimension; i++)
        x[i] = learner->condition->roles[i] == INPUT_GIVEN ? learner->set.given[i] : moment.track->x[i];
    moment.site.x = x;
    interpreter_enter(learner->interpreter, moment);
    return moment.track;
}

void learner_reset(Learner *learner, StreamKey key) {
    learner->failure.status = STATUS_PENDING;
    learner->log.count = 0;
    learner->has_given = learner->stopped = learner->abandoned = false;
    learner->last_track = learner->cohorts = 0;
    tracks_reset(&learner->tracks);
    key = session_key(learner->condition, key);
    if (learner->holdout.rows) {
        holdout_split(&learner->holdout, key);
        learner->target = *blind_space(learner->condition, learner->holdout.target, &learner->holdout.arena);
    }
    candidate_set_reset(&learner->set);
    belief_reset(&learner->belief, key);
    if (learner->interpreter)
        interpreter_reset(learner->interpreter, key, moment_at(learner, 1, 0));
    chooser_reset(learner->chooser, key, learner->belief.in_force);
}

bool learner_given(Learner *learner, const double *x) {
    learner->has_given = learner->needs_given;
    return !learner->needs_given || candidate_set_give(&learner->set, x);
}

static bool lacks_given(const Learner *learner) {
    return learner->needs_given && !learner->has_given;
}

Site learner_next(Learner *learner) {
    Site none = {NULL, NO_CANDIDATE};
    if (failed(&learner->failure) || learner->stopped || lacks_given(learner))
        return none;
    const Track *track = enter_before_trial(learner);
    Site site = chooser_next(learner->chooser, learner->belief.in_force, track, learner->cohorts);
    if (!site.x || failed(&learner->failure))
        return none;
    for (int i = 0; i < learner->log.dimension; i++)
        learner->next[i] =
            learner->condition->roles[i] == INPUT_HIDDEN || input_is_response(learner->condition->roles[i]) ? NAN
                                                                                                            : site.x[i];
    return (Site){learner->next, site.candidate};
}

double learner_information(Learner *learner, const double *x) {
    Posterior *posterior = learner->belief.in_force;
    if (!model_needs_quadrature(posterior->model))
        return posterior->information->at(posterior, x);
    if (!learner->information)
        learner->information = information_new(&learner->setup, ABOUT_PARAMETERS, INFORMATION_IN_FULL);
    information_take(learner->information, posterior);
    return information_at(learner->information, x);
}

/* With the given inputs of x already read. */
static size_t find_candidate(Learner *learner, const double *x) {
    const CandidateSet *set = &learner->set;
    size_t found = candidate_set_find(set, x);
    if (found == NO_CANDIDATE || !set->spent || !set->equal.any_shared)
        return found;
    size_t proposed = learner_next(learner).candidate;
    return proposed != NO_CANDIDATE && candidate_set_find_exact(set, points_row(&set->candidates, proposed)) == found
               ? proposed
               : found;
}

size_t learner_candidate(Learner *learner, const double *x) {
    learner_given(learner, x);
    return find_candidate(learner, x);
}

/* A design's own `stop` must hold on each of its tracks. */
static bool ends_the_experiment(Learner *learner, const Clause *clause) {
    const Tracks *tracks = &learner->tracks;
    if (clause->kind != CLAUSE_STOP || clause->of_study || learner->condition->track_count == 1)
        return clause_holds(learner->interpreter, clause);
    bool holds = tracks->count >= learner->condition->track_count;
    for (size_t track = 0; holds && track < tracks->count; track++) {
        enter_after_trial(learner, track);
        holds = tracks->list[track].trials > 0 && clause_holds(learner->interpreter, clause);
    }
    enter_after_trial(learner, learner->last_track);
    return holds;
}

static bool any_holds(Learner *learner, ClauseKind kind) {
    const Protocol *protocol = learner->condition->protocol;
    for (const Clause *clause = protocol->clauses; clause < protocol->clauses + protocol->clause_count; clause++)
        if (clause->kind == kind && ends_the_experiment(learner, clause))
            return true;
    return false;
}

static void end_cohort(Learner *learner, Track *track) {
    track->cohort_trials = 0;
    if (!learner->interpreter || learner->stopped || failed(&learner->failure))
        return;
    enter_after_trial(learner, learner->last_track);
    learner->abandoned = any_holds(learner, CLAUSE_ABANDON);
    learner->stopped = learner->abandoned || any_holds(learner, CLAUSE_STOP);
}

static bool continues_cohort(const Learner *learner, const Track *track, Site trial) {
    bool are_candidates = trial.candidate != NO_CANDIDATE && track->candidate != NO_CANDIDATE;
    for (int i = 0; i < learner->log.dimension; i++) {
        double error = are_candidates ? 0 : rounding_error(trial.x[i], learner->set.ranges[i]);
        if (learner->condition->roles[i] == INPUT_CHOSEN && fabs(trial.x[i] - track->x[i]) > error)
            return false;
    }
    return true;
}

/* Takes the protocol past a trial that the posterior has not yet seen. A cohort also ends when the input changes. */
static Track *follow_protocol(Learner *learner, Site trial, double y) {
    size_t number = tracks_find(&learner->tracks, learner->set.given);
    Track *track = &learner->tracks.list[number];
    if (track->cohort_trials > 0 && !continues_cohort(learner, track, trial))
        end_cohort(learner, track);
    if (learner->interpreter) {
        interpreter_enter(learner->interpreter,
                          (Moment){learner->belief.in_force, learner->log.count + 1, trial, y, track});
        interpreter_advance(learner->interpreter);
    }
    memcpy(track->x, trial.x, (size_t)learner->log.dimension * sizeof *trial.x);
    track->candidate = trial.candidate;
    track->y = y;
    track->trials++;
    learner->cohorts += track->cohort_trials++ == 0;
    learner->last_track = number;
    return track;
}

/* What was typed, with the digits of its given inputs and of its candidate, if it has one. */
static void unround(const Learner *learner, const double *typed, size_t candidate, double *x) {
    const double *exact = candidate == NO_CANDIDATE ? typed : points_row(&learner->set.candidates, candidate);
    for (int i = 0; i < learner->log.dimension; i++) {
        InputRole role = learner->condition->roles[i];
        x[i] = role == INPUT_GIVEN ? learner->set.given[i] : role == INPUT_RESPONSE ? typed[i] : exact[i];
    }
}

double learner_observe(Learner *learner, Site site, double y) {
    if (failed(&learner->failure))
        return NAN;
    const Condition *condition = learner->condition;
    CandidateSet *set = &learner->set;
    double typed[MAX_INPUTS], unrounded[MAX_INPUTS];
    blind_input(condition, site.x, typed);
    learner_given(learner, typed);
    /* A search through the candidates is worth its time only where it matters which one a trial was. */
    bool matters = set->spent || learner->interpreter || condition->cohort > 1 || learner->counts_inputs;
    size_t candidate = site.candidate;
    if (candidate == NO_CANDIDATE)
        candidate = matters ? find_candidate(learner, typed) : candidate_set_find_exact(set, typed);
    unround(learner, typed, candidate, unrounded);
    Track *track = follow_protocol(learner, (Site){unrounded, candidate}, y);

    /* The posterior learns from the input as it was reported. A candidate's tables hold for its exact value alone. */
    const double *x = learner->counts_inputs ? unrounded : typed;
    bool exact = candidate != NO_CANDIDATE &&
                 memcmp(x, points_row(&set->candidates, candidate), (size_t)learner->log.dimension * sizeof *x) == 0;
    Site observed = {x, exact ? candidate : NO_CANDIDATE};
    trial_log_add(&learner->log, x, candidate, y);
    double log_loss = belief_observe(&learner->belief, observed, y);
    learner->has_given = false;
    candidate_set_spend(set, candidate);
    chooser_follow(learner->chooser, learner->belief.in_force, observed, y);
    if (track->cohort_trials == condition->cohort)
        end_cohort(learner, track);
    if (!failed(&learner->failure))
        return log_loss;
    learner->log.count--;
    return NAN;
}

void learner_finish(Learner *learner) {
    Track *track = &learner->tracks.list[learner->last_track];
    if (track->cohort_trials > 0)
        end_cohort(learner, track);
}

bool learner_stopped(Learner *learner) {
    if (learner->stopped || lacks_given(learner) || failed(&learner->failure))
        return learner->stopped;
    return !chooser_can_go_on(learner->chooser, enter_before_trial(learner));
}

StopReason learner_stop_reason(const Learner *learner, bool out_of_steps) {
    if (learner->stopped)
        return learner->abandoned ? ENDED_BY_ABANDON : ENDED_BY_STOP;
    return out_of_steps ? ENDED_BY_STEPS : ENDED_BY_NO_CANDIDATE;
}

double learner_estimate(Learner *learner) {
    const Condition *condition = learner->condition;
    const Clause *clause = protocol_clause(condition->protocol, CLAUSE_ESTIMATE);
    Posterior *posterior = learner->belief.in_force;
    if (learner->abandoned || !condition->has_estimate)
        return NAN;
    if (!clause) {
        posterior->belief->moments(posterior, learner->means, NULL);
        return learner->means[condition->focus];
    }
    enter_after_trial(learner, learner->last_track);
    return interpreter_value(learner->interpreter, clause->node);
}

void learner_decide(Learner *learner, double *decisions) {
    const Protocol *protocol = learner->condition->protocol;
    if (!protocol)
        return;
    enter_after_trial(learner, learner->last_track);
    for (const Clause *clause = protocol->clauses; clause < protocol->clauses + protocol->clause_count; clause++)
        if (clause->kind == CLAUSE_DECISION)
            *decisions++ = clause_holds(learner->interpreter, clause);
}

Points learner_first_plan(const Learner *learner, Arena *arena) {
    return chooser_first_plan(learner->chooser, arena);
}

const Setup *learner_setup(const Learner *learner) {
    return &learner->setup;
}

Belief *learner_belief(Learner *learner) {
    return &learner->belief;
}

const TrialLog *learner_log(const Learner *learner) {
    return &learner->log;
}

const InputSpace *learner_target(const Learner *learner) {
    return learner->holdout.target;
}
