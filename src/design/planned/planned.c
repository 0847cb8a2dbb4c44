/* The inputs with the greatest expected total information, fixed before any data, and with `replan` fixed anew from the
 * posterior every so many trials. A plan is first optimised as if the posterior were normal, and then corrected by
 * simulation: the one is good where the trials teach much, and the other where they teach little. */
#include <string.h>

#include "base/text.h"
#include "design/planned/exchange.h"
#include "design/planned/laplace.h"
#include "design/planned/monte_carlo.h"
#include "design/protocol/clauses.h"
#include "posterior/belief.h"
#include "study/candidates.h"

enum { MOST_CANDIDATES = 20000, MOST_COHORTS = 1000, WARM_PASSES = 6, MOST_PASSES = 8 };

typedef struct {
    size_t draws, laplace_draws, experiments, simulated_visits;
} Sizes;

/* The first plan is made once for all experiments, and so can afford more. */
static const Sizes ONCE = {2048, 256, 256, 48}, EACH_TIME = {256, 32, 32, 8};

typedef struct {
    Problem problem;
    Setup setup; /* the problem's. Its failure is raised in every experiment that needs the plan */
    Failure failure;
    const Sizes *sizes;
    bool made;
    CohortSchedule schedule;
    Arena arena;
} CachedPlan;

typedef struct {
    Points options, prior_draws;
    CachedPlan first, later;
    CachedPlan stopgap; /* for a trial at which the plan in force cannot be followed */
    CachedPlan *in_force;
} Planned;

static bool check(const Condition *condition, Place place, Error *error) {
    const Model *model = condition->model;
    if (model->kind != MODEL_FORMULA)
        return fail_at(error, place, "the design 'planned' needs a model of one formula, and '%s' has members",
                       excerpt(model->name).text);
    if (model->process->named_count > 0)
        return fail_at(error, place, "the design 'planned' needs a model of one response, and '%s' has named responses",
                       excerpt(model->name).text);
    if (model->process->parameter_count == 0)
        return fail_at(error, place, "the design 'planned' has nothing to learn: the model '%s' has no parameters",
                       excerpt(model->name).text);
    if (model_has_states(model))
        return fail_at(error, place,
                       "the design 'planned' cannot be used with the model '%s', whose response depends on the trials "
                       "before; use 'adaptive'",
                       excerpt(model->name).text);
    for (int i = 0; i < condition->target->dimension; i++)
        if (condition->roles[i] == INPUT_GIVEN)
            return fail_at(error, place,
                           "the design 'planned' fixes its inputs beforehand, but '%s' is given only at each trial",
                           excerpt(condition->target->names[i]).text);
    if (candidates_count(condition) > MOST_CANDIDATES)
        return fail_at(error, place, "the design 'planned' chooses among at most %d candidates, and here there are %zu",
                       MOST_CANDIDATES, candidates_count(condition));
    if (cohort_count(condition) > MOST_COHORTS)
        return fail_at(error, place,
                       "the design 'planned' chooses at most %d inputs, and here there are %zu; with 'cohort' each "
                       "serves several trials",
                       MOST_COHORTS, cohort_count(condition));
    return rules_are_known_beforehand(condition, error);
}

/* Keeps what the plan needs of the posterior, so that it can be made later, or never. A live session that goes on past
 * the steps is planned for as many again. */
static void pose(const Planned *state, CachedPlan *plan, Posterior *posterior, StreamKey key, const Sizes *sizes) {
    const Setup *setup = posterior->setup;
    size_t past = setup->log->count, steps = setup->condition->steps;
    arena_free(&plan->arena);
    *plan = (CachedPlan){.setup = *setup, .sizes = sizes};
    plan->setup.failure = &plan->failure;
    plan->problem = (Problem){&plan->setup,
                              state->options,
                              ARENA_NEW(&plan->arena, size_t, state->options.count),
                              past,
                              steps - past % steps,
                              .prior_draws = state->prior_draws,
                              .rate = posterior->rate,
                              .key = key};
    Stream stream = problem_stream(&plan->problem, "draws");
    plan->problem.draws = draws_from_posterior(posterior, sizes->draws, &stream, &plan->arena);
}

static void make(CachedPlan *plan, Posterior *posterior, const bool *absent) {
    Problem *problem = &plan->problem;
    CohortSchedule *schedule = &plan->schedule;
    const Condition *condition = plan->setup.condition;
    plan->made = true;
    problem_take_stock(problem, absent);
    Rules *rules = rules_new(problem, posterior);
    *schedule = exchange_start(problem, rules, &plan->arena);
    Arena arena = {0};
    if (schedule->length > 0) {
        const Graph *graph = &condition->model->process->graph;
        const int *quantities = condition->model->process->quantity_nodes;
        bool is_linear = condition->inference == INFERENCE_EXACT &&
                         (condition->focus < 0 || graph_is_affine(graph, quantities[condition->focus]));
        Criterion *laplace = laplace_new(problem, is_linear ? 1 : plan->sizes->laplace_draws, &arena);
        exchange_improve(problem, rules, laplace, (Effort){WARM_PASSES, MOST_PASSES * schedule->length}, schedule);
        Criterion *simulated = is_linear ? NULL : monte_carlo_new(problem, schedule, plan->sizes->experiments, &arena);
        size_t visits = (plan->sizes->simulated_visits + condition->cohort - 1) / condition->cohort;
        if (simulated)
            exchange_improve(problem, rules, simulated, (Effort){0, visits}, schedule);
        laplace_order(laplace, rules, schedule);
    }
    rules_free(rules);
    arena_free(&arena);
}

/* The prior's draws come from a posterior of its own, whose stream is that of no particular experiment. */
static void *create(const Setup *setup, Arena *arena) {
    Planned *state = ARENA_NEW(arena, Planned, 1);
    const StreamKey key = {0};
    Belief belief = belief_make(setup);
    belief_reset(&belief, key);
    Stream stream;
    stream_open(&stream, key, "plan", "prior");
    state->prior_draws = draws_from_posterior(belief.in_force, ONCE.draws, &stream, arena);
    state->options = problem_options(setup, state->prior_draws.values, arena);
    /* With a holdout the candidates differ between experiments, and so do the plans. */
    bool is_shared = !setup->held_out;
    pose(state, &state->first, belief.in_force, key, is_shared ? &ONCE : &EACH_TIME);
    if (is_shared)
        make(&state->first, belief.in_force, NULL);
    belief_free(&belief);
    return state;
}

static void planned_free(void *context) {
    Planned *state = context;
    arena_free(&state->first.arena);
    arena_free(&state->later.arena);
    arena_free(&state->stopgap.arena);
}

/* A new plan begins with a cohort: the first that starts once `replan` trials have passed. */
static void update(void *context, const Knowledge *knowledge) {
    Planned *state = context;
    const Condition *condition = knowledge->setup->condition;
    size_t trials = knowledge->inputs.count;
    if (trials == 0) {
        state->in_force = &state->first;
        return;
    }
    size_t passed = trials - state->in_force->problem.past;
    bool is_due = condition->replan > 0 && passed >= condition->replan && passed % condition->cohort == 0;
    if (is_due || trials % condition->steps == 0) {
        pose(state, &state->later, knowledge->posterior, knowledge->key, &EACH_TIME);
        state->in_force = &state->later;
    }
}

/* The option that the plan has for the coming trial, or NO_CANDIDATE. */
static size_t option_now(CachedPlan *plan, const Knowledge *knowledge) {
    if (!plan->made)
        make(plan, knowledge->posterior, knowledge->set->absent);
    if (failed(&plan->failure) && !failed(knowledge->setup->failure))
        *knowledge->setup->failure = plan->failure;
    size_t place = (knowledge->inputs.count - plan->problem.past) / knowledge->setup->condition->cohort;
    return place < plan->schedule.length ? plan->schedule.cohorts[place].option : NO_CANDIDATE;
}

/* Trials that strayed from the plan may have used up an option, or may forbid it. */
static bool is_open(const Planned *state, const Knowledge *knowledge, size_t option) {
    if (option == NO_CANDIDATE)
        return false;
    const double *x = points_row(&state->options, option);
    size_t candidate = candidate_set_find_exact(knowledge->set, x);
    if (candidate != NO_CANDIDATE)
        return !is_spent(knowledge, candidate);
    if (!knowledge->interpreter)
        return true;
    interpreter_visit(knowledge->interpreter, (Site){x, NO_CANDIDATE});
    return clauses_allow(knowledge->interpreter);
}

static const double *choose_input(void *context, const Knowledge *knowledge) {
    Planned *state = context;
    size_t option = option_now(state->in_force, knowledge);
    if (!is_open(state, knowledge, option) && !failed(knowledge->setup->failure)) {
        pose(state, &state->stopgap, knowledge->posterior, knowledge->key, &EACH_TIME);
        option = option_now(&state->stopgap, knowledge);
    }
    return is_open(state, knowledge, option) ? points_row(&state->options, option) : NULL;
}

static Points first_plan(const void *context, Arena *arena) {
    const Planned *state = context;
    const CohortSchedule *schedule = &state->first.schedule;
    size_t dimension = (size_t)state->options.dimension, count = 0;
    double *values = ARENA_NEW(arena, double, state->first.problem.trials *dimension);
    for (size_t k = 0; k < schedule->length && !failed(&state->first.failure); k++)
        for (size_t trial = 0; trial < schedule->cohorts[k].trials; trial++)
            memcpy(values + dimension * count++, points_row(&state->options, schedule->cohorts[k].option),
                   dimension * sizeof *values);
    return (Points){count, state->options.dimension, values};
}

const Design planned_design = {.traits = {.check = check, .by_quadrature = &planned_design.traits},
                               .create = create,
                               .free = planned_free,
                               .update = update,
                               .choose_input = choose_input,
                               .first_plan = first_plan};
