#include "design/protocol/chooser.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "design/candidates/compass.h"
#include "design/candidates/feasible.h"
#include "design/candidates/openings.h"
#include "design/protocol/clauses.h"
#include "study/candidates.h"

/* Where so many draws from the target are all forbidden, the allowed candidates stand in for it. */
enum { MOST_DRAWS = 100 };
/* A search starts from so many of the Sobol points for each input, and from the last few trials. */
enum { STARTS_PER_INPUT = 16, RECENT_STARTS = 12 };

struct Chooser {
    const Setup *setup;
    const CandidateSet *set;
    Interpreter *interpreter;
    bool has_allowed;
    FeasibleInputs feasible;
    Points candidates;

    const Design *design;
    void *state;
    Arena design_arena;
    Openings *openings;
    Compass *compass;
    size_t starts; /* how many of the Sobol points a search is offered at each trial */

    StreamKey key;
    Stream input_stream, explore_stream, tie_stream; /* a section for each step */
    bool *barred;                                    /* NULL if nothing can bar a candidate */
    double *scores;
    double next[MAX_INPUTS];
    Arena arena;
};

static void start_design(Chooser *chooser) {
    if (chooser->design->create)
        chooser->state = chooser->design->create(chooser->setup, &chooser->design_arena);
}

static void end_design(Chooser *chooser) {
    if (chooser->state && chooser->design->free)
        chooser->design->free(chooser->state);
    arena_free(&chooser->design_arena);
    chooser->state = NULL;
}

/* Between candidates, a written score that counts or draws for each candidate would have no meaning. */
static bool can_be_searched(const Condition *condition, const Design *design) {
    const Protocol *protocol = condition->protocol;
    if (condition->design->method != PICKS_BY_FORMULA)
        return design->score != NULL;
    for (int k = 0; k < protocol->call_count; k++)
        if (protocol->calls[k].query == QUERY_RANDOM || protocol->calls[k].query == QUERY_HERE)
            return false;
    return protocol_clause(protocol, CLAUSE_SCORE) != NULL;
}

static size_t count_starts(const Condition *condition) {
    size_t count = 0;
    for (int i = 0; candidates_are_searched(condition) && i < condition->target->dimension; i++)
        if (condition->roles[i] == INPUT_CHOSEN && input_varies(candidates_space(condition), i))
            count += STARTS_PER_INPUT;
    return count;
}

Chooser *chooser_new(const Setup *setup, const CandidateSet *set, Interpreter *interpreter, const Condition *condition,
                     Points candidates) {
    Chooser *chooser = NEW(Chooser, 1);
    Arena *arena = &chooser->arena;
    *chooser = (Chooser){setup,
                         set,
                         interpreter,
                         protocol_clause(condition->protocol, CLAUSE_ALLOWED) != NULL,
                         .candidates = candidates,
                         .design = design_of(condition)};
    chooser->feasible = feasible_inputs_make(condition, arena);
    if (!setup->held_out)
        start_design(chooser);
    chooser->openings = openings_new(setup, chooser->design, arena);
    if (condition_searches(condition) && can_be_searched(condition, chooser->design)) {
        chooser->starts = count_starts(condition);
        chooser->compass = compass_new(setup, chooser->starts + RECENT_STARTS, arena);
    }
    if (chooser->has_allowed || set->spent || set->absent)
        chooser->barred = ARENA_NEW(arena, bool, candidates.count);
    if (set->filled_in)
        chooser->scores = ARENA_NEW(arena, double, candidates.count);
    return chooser;
}

void chooser_free(Chooser *chooser) {
    end_design(chooser);
    arena_free(&chooser->arena);
    deallocate(chooser);
}

Points chooser_first_plan(const Chooser *chooser, Arena *arena) {
    return chooser->design->first_plan(chooser->state, arena);
}

static Knowledge knowledge_of(const Chooser *chooser, Posterior *posterior, size_t cohorts) {
    const TrialLog *log = chooser->setup->log;
    return (Knowledge){chooser->setup,        posterior,      chooser->key,
                       trial_log_inputs(log), log->responses, chooser->barred,
                       chooser->interpreter,  cohorts,        chooser->set};
}

static void update_design(Chooser *chooser, Posterior *posterior) {
    Knowledge knowledge = knowledge_of(chooser, posterior, 0);
    knowledge.spent = NULL;
    if (chooser->design->update && !failed(chooser->setup->failure))
        chooser->design->update(chooser->state, &knowledge);
}

void chooser_reset(Chooser *chooser, StreamKey key, Posterior *posterior) {
    chooser->key = key;
    stream_open(&chooser->input_stream, key, "inputs", NULL);
    stream_open(&chooser->explore_stream, key, "explore", NULL);
    if (chooser->set->alike.any_shared)
        stream_open(&chooser->tie_stream, key, "ties", NULL);
    /* A design may have prepared for the target, which a holdout changes. */
    if (chooser->setup->held_out) {
        end_design(chooser);
        start_design(chooser);
    }
    openings_restart(chooser->openings);
    update_design(chooser, posterior);
}

void chooser_follow(Chooser *chooser, Posterior *posterior, Site site, double y) {
    openings_follow(chooser->openings, site.candidate, y);
    update_design(chooser, posterior);
}

/* How many candidates may be picked now. */
static size_t bar_candidates(Chooser *chooser) {
    size_t count = chooser->candidates.count, open = 0;
    if (!chooser->barred)
        return count;
    for (size_t c = 0; c < count; c++)
        chooser->barred[c] = !candidate_is_available(chooser->set, c);
    if (chooser->has_allowed)
        clauses_bar(chooser->interpreter, chooser->barred);
    for (size_t c = 0; c < count; c++)
        open += !chooser->barred[c];
    return open;
}

bool chooser_can_go_on(Chooser *chooser, const Track *track) {
    return track->cohort_trials > 0 || bar_candidates(chooser) > 0;
}

static void copy_inputs(Chooser *chooser, InputRole role, const double *from) {
    for (int i = 0; i < chooser->candidates.dimension; i++)
        if (chooser->setup->condition->roles[i] == role)
            chooser->next[i] = from[i];
}

static Site at_candidate(Chooser *chooser, size_t candidate) {
    memcpy(chooser->next, points_row(&chooser->candidates, candidate),
           (size_t)chooser->candidates.dimension * sizeof(double));
    copy_inputs(chooser, INPUT_GIVEN, chooser->set->given);
    return (Site){chooser->next, candidate};
}

/* The last trial's input, with what is given now. Its x is NULL if a table has no such row. */
static Site continue_cohort(Chooser *chooser, const Track *track) {
    size_t candidate = track->candidate;
    if (candidate != NO_CANDIDATE && candidate_is_present(chooser->set, candidate))
        return at_candidate(chooser, candidate);
    memcpy(chooser->next, track->x, sizeof chooser->next);
    copy_inputs(chooser, INPUT_GIVEN, chooser->set->given);
    if (candidate == NO_CANDIDATE)
        return (Site){chooser->next, NO_CANDIDATE};
    candidate = candidate_set_find_exact(chooser->set, chooser->next);
    return candidate != NO_CANDIDATE && candidate_is_present(chooser->set, candidate) ? at_candidate(chooser, candidate)
                                                                                      : (Site){NULL, NO_CANDIDATE};
}

static bool explores(Chooser *chooser) {
    double chance = chooser->setup->condition->explore;
    stream_seek(&chooser->explore_stream, chooser->setup->log->count);
    return chance > 0 && stream_uniform(&chooser->explore_stream) < chance;
}

static bool is_allowed(Chooser *chooser, Site site) {
    if (!chooser->has_allowed)
        return true;
    if (chooser->barred && site.candidate != NO_CANDIDATE)
        return !chooser->barred[site.candidate];
    interpreter_visit(chooser->interpreter, site);
    return clauses_allow(chooser->interpreter);
}

static Site draw_at_random(Chooser *chooser) {
    const CandidateSet *set = chooser->set;
    const InputSpace *feasible = chooser->feasible.feasible;
    Stream *stream = &chooser->input_stream;
    stream_seek(stream, chooser->setup->log->count);
    bool among_candidates =
        set->spent || set->absent || (chooser->barred && set->target_weights) || (feasible && !feasible->marginals);
    for (int draw = 0; !among_candidates && draw < MOST_DRAWS; draw++) {
        size_t row = feasible_inputs_draw(&chooser->feasible, stream, chooser->next);
        copy_inputs(chooser, INPUT_GIVEN, set->given);
        Site site = {chooser->next, set->target_weights ? row : candidate_set_find_exact(set, chooser->next)};
        if (is_allowed(chooser, site))
            return site;
    }
    return at_candidate(chooser, candidate_set_draw(set, chooser->barred, NULL, 0, stream_uniform(stream)));
}

/* Among candidates that the design cannot tell apart, their order in the list must not decide. */
static size_t draw_among(Chooser *chooser, const Classes *alike, size_t candidate) {
    if (!alike->any_shared || chooser->design->traits.method == PICKS_IN_ORDER)
        return candidate;
    stream_seek(&chooser->tie_stream, chooser->setup->log->count);
    return candidate_set_draw(chooser->set, chooser->barred, alike, candidate, stream_uniform(&chooser->tie_stream));
}

/* They are those of `random`'s first draw for this cohort, unless each candidate has values of its own. */
static void draw_ignored_inputs(Chooser *chooser, const Track *track, size_t cohorts) {
    const Condition *condition = chooser->setup->condition;
    if (!condition_has_role(condition, INPUT_IGNORED) || !condition->repeats || !candidates_space(condition)->marginals)
        return;
    double drawn[MAX_INPUTS];
    stream_seek(&chooser->input_stream, cohorts - (track->cohort_trials > 0));
    feasible_inputs_draw(&chooser->feasible, &chooser->input_stream, drawn);
    copy_inputs(chooser, INPUT_IGNORED, drawn);
}

typedef struct {
    Chooser *chooser;
    const Knowledge *knowledge;
} Scorer;

/* A model need not be valid at an input that the study never listed, such as the very end of a range. */
static double score_if_allowed(void *context, const double *x) {
    const Scorer *scorer = context;
    Chooser *chooser = scorer->chooser;
    Failure *failure = chooser->setup->failure;
    if (!is_allowed(chooser, (Site){x, NO_CANDIDATE}) || failed(failure))
        return -INFINITY;
    double score = chooser->design->score(chooser->state, scorer->knowledge, x);
    if (failure->status != STATUS_INVALID_MODEL || candidate_set_find_exact(chooser->set, x) != NO_CANDIDATE)
        return fmax(score, -INFINITY);
    failure->status = STATUS_PENDING;
    return -INFINITY;
}

/* The best input seldom moves far between trials, so recent ones are good starts. The Sobol points are taken in turn.
 */
static void offer_starts(Chooser *chooser, InputScore objective) {
    const Points *present = &chooser->set->present;
    const TrialLog *log = chooser->setup->log;
    for (size_t k = 0, offered = 0; k < present->count && offered < chooser->starts; k++) {
        size_t candidate = (log->count * chooser->starts + k) % present->count;
        if (chooser->barred && chooser->barred[candidate])
            continue;
        compass_offer(chooser->compass, objective, points_row(present, candidate));
        offered++;
    }
    const InputSpace *space = candidates_space(chooser->setup->condition);
    for (size_t trial = log->count - smaller(log->count, RECENT_STARTS); trial < log->count; trial++) {
        double x[MAX_INPUTS];
        bool feasible = true;
        for (int i = 0; i < present->dimension; i++) {
            bool chosen = chooser->setup->condition->roles[i] == INPUT_CHOSEN;
            x[i] = chosen ? trial_log_input(log, trial)[i] : present->values[i];
            feasible = feasible && (!chosen || axis_holds(&space->marginals[i], x[i]));
        }
        if (feasible)
            compass_offer(chooser->compass, objective, x);
    }
}

/* An input whose chosen part is that of x, and whose other parts are the candidate's. */
static Site moved_from(Chooser *chooser, size_t candidate, const double *x) {
    Site site = at_candidate(chooser, candidate);
    for (int i = 0; i < chooser->candidates.dimension; i++)
        if (chooser->setup->condition->roles[i] == INPUT_CHOSEN && x[i] != site.x[i])
            site.candidate = NO_CANDIDATE;
    copy_inputs(chooser, INPUT_CHOSEN, x);
    return site;
}

/* `candidate` is the design's own choice, or NO_CANDIDATE if it was not asked. */
static Site search_from(Chooser *chooser, const Knowledge *knowledge, size_t candidate) {
    InputScore objective = {score_if_allowed, &(Scorer){chooser, knowledge}};
    if (candidate != NO_CANDIDATE)
        compass_offer(chooser->compass, objective, points_row(&chooser->set->present, candidate));
    else
        offer_starts(chooser, objective);
    double x[MAX_INPUTS];
    compass_finish(chooser->compass, objective, x);
    size_t found = candidate_set_find_exact(chooser->set, x);
    return moved_from(chooser, candidate != NO_CANDIDATE ? candidate : found != NO_CANDIDATE ? found : 0, x);
}

static Site at_chosen_input(Chooser *chooser, const Knowledge *knowledge) {
    const double *x = chooser->design->choose_input(chooser->state, knowledge);
    if (!x)
        return draw_at_random(chooser);
    size_t candidate = candidate_set_find_exact(chooser->set, x);
    return moved_from(chooser, candidate == NO_CANDIDATE ? 0 : draw_among(chooser, &chooser->set->equal, candidate), x);
}

static Site begin_cohort(Chooser *chooser, const Knowledge *knowledge) {
    const Setup *setup = chooser->setup;
    const Design *design = chooser->design;
    if (explores(chooser))
        return draw_at_random(chooser);
    if (design->choose_input)
        return at_chosen_input(chooser, knowledge);
    /* A built-in design prepared for candidates with other given values, so its score is asked at the present ones. */
    bool rescored = chooser->scores && design->traits.method == PICKS_BY_MODEL && setup->candidates.count > 1;
    size_t candidate = 0;
    if (design->prepare && (rescored || chooser->starts > 0))
        design->prepare(chooser->state, knowledge);
    else
        candidate = openings_choose(chooser->openings, design, chooser->state, knowledge);
    if (candidate == NO_CANDIDATE)
        return draw_at_random(chooser);
    if (chooser->starts > 0)
        return search_from(chooser, knowledge, design->prepare || rescored ? NO_CANDIDATE : candidate);
    if (rescored)
        candidate = best_by_score(design->score, chooser->state, knowledge, &chooser->set->present, chooser->scores);
    candidate = draw_among(chooser, &chooser->set->alike, candidate);
    return chooser->compass && !failed(setup->failure) ? search_from(chooser, knowledge, candidate)
                                                       : at_candidate(chooser, candidate);
}

Site chooser_next(Chooser *chooser, Posterior *posterior, const Track *track, size_t cohorts) {
    Site site = track->cohort_trials > 0 ? continue_cohort(chooser, track) : (Site){NULL, NO_CANDIDATE};
    if (!site.x && bar_candidates(chooser) > 0 && !failed(chooser->setup->failure)) {
        Knowledge knowledge = knowledge_of(chooser, posterior, cohorts);
        site = begin_cohort(chooser, &knowledge);
    }
    draw_ignored_inputs(chooser, track, cohorts);
    return site;
}
