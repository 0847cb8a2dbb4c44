#include "design/planned/rules.h"

#include <math.h>
#include <string.h>

#include "design/protocol/clauses.h"

struct Rules {
    const Problem *problem;
    Posterior *posterior;
    Setup setup; /* its candidates are the options */
    Failure failure;
    CandidateSet set;
    Interpreter *interpreter;
    Track track;
    size_t step;
    Arena arena;
};

static bool follows_from_inputs(Query query) {
    return query <= QUERY_AVERAGE || query == QUERY_BETA_CDF || query == QUERY_ISOTONIC || query == QUERY_STEP;
}

/* NULL, or what the node needs that is not known beforehand. */
static const char *unknown_in(const Protocol *protocol, int number, bool *seen) {
    if (number < 0 || seen[number])
        return NULL;
    seen[number] = true;
    const Node *node = &protocol->graph.nodes[number];
    int operands[3] = {-1, -1, -1};
    if (node->operation > OP_PARAMETER) {
        memcpy(operands, node->operands, sizeof operands);
    } else if (node->operation == OP_INPUT && node->index == Y_LEAF) {
        return "the answers";
    } else if (node->operation == OP_INPUT && node->index >= FIRST_CALL_LEAF) {
        const Call *call = &protocol->calls[node->index - FIRST_CALL_LEAF];
        if (!follows_from_inputs(call->query))
            return call->query == QUERY_RANDOM ? "chance" : call->query == QUERY_RANK ? "rank()" : "the posterior";
        operands[0] = call->value;
        operands[1] = call->second;
        operands[2] = call_has_third(call) ? call->third : -1;
    }
    const char *unknown = NULL;
    for (int k = 0; k < 3 && !unknown; k++)
        unknown = unknown_in(protocol, operands[k], seen);
    return unknown;
}

bool rules_are_known_beforehand(const Condition *condition, Error *error) {
    const Protocol *protocol = condition->protocol;
    for (int k = 0; protocol && k < protocol->clause_count; k++) {
        const Clause *clause = &protocol->clauses[k];
        if (clause->kind != CLAUSE_ALLOWED)
            continue;
        bool *seen = NEW(bool, (size_t)protocol->graph.count);
        const char *unknown = unknown_in(protocol, clause->node, seen);
        deallocate(seen);
        if (unknown)
            return fail_at(error, clause->place,
                           "the design 'planned' fixes its inputs beforehand, so 'allowed' may depend only on the "
                           "inputs and their history, but `%.200s` depends on %s",
                           clause->text, unknown);
    }
    return true;
}

Rules *rules_new(const Problem *problem, Posterior *posterior) {
    if (!protocol_clause(problem->setup->condition->protocol, CLAUSE_ALLOWED))
        return NULL;
    Rules *rules = NEW(Rules, 1);
    *rules = (Rules){problem, posterior, .setup = *problem->setup};
    rules->setup.candidates = problem->options;
    rules->setup.failure = &rules->failure;
    rules->set = candidate_set_make(&rules->setup, &rules->arena);
    for (size_t o = 0; rules->set.absent && o < problem->options.count; o++)
        rules->set.absent[o] = problem->stock[o] == 0;
    rules->interpreter = interpreter_new(&rules->setup, &rules->set);
    return rules;
}

void rules_free(Rules *rules) {
    if (!rules)
        return;
    interpreter_free(rules->interpreter);
    arena_free(&rules->arena);
    deallocate(rules);
}

static Moment moment_of(Rules *rules, const double *x, double y) {
    return (Moment){rules->posterior, rules->step, {x, NO_CANDIDATE}, y, &rules->track};
}

static void make_trials(Rules *rules, const double *x, double y, size_t trials) {
    for (size_t trial = 0; trial < trials; trial++, rules->step++) {
        interpreter_enter(rules->interpreter, moment_of(rules, x, y));
        interpreter_advance(rules->interpreter);
    }
}

static void replay_past(Rules *rules) {
    const Problem *problem = rules->problem;
    rules->step = 1;
    interpreter_reset(rules->interpreter, problem->key, moment_of(rules, problem->options.values, NAN));
    for (size_t trial = 0; trial < problem->past; trial++)
        make_trials(rules, problem_past_trial(problem, trial).x, NAN, 1);
}

bool rules_allow(Rules *rules, const CohortSchedule *schedule) {
    if (!rules)
        return true;
    replay_past(rules);
    for (const Cohort *cohort = schedule->cohorts; cohort < schedule->cohorts + schedule->length; cohort++) {
        const double *x = points_row(&rules->problem->options, cohort->option);
        interpreter_enter(rules->interpreter, moment_of(rules, x, NAN));
        if (!clauses_allow(rules->interpreter))
            return false;
        make_trials(rules, x, NAN, cohort->trials);
    }
    return true;
}

static void find_open(Rules *rules, size_t count, bool *open) {
    memset(open, 0, count * sizeof *open);
    if (rules) {
        interpreter_enter(rules->interpreter, moment_of(rules, rules->problem->options.values, NAN));
        clauses_bar(rules->interpreter, open);
    }
    for (size_t o = 0; o < count; o++)
        open[o] = !open[o];
}

void rules_openings(Rules *rules, const CohortSchedule *schedule, size_t least, size_t option_count, bool *open) {
    if (rules)
        replay_past(rules);
    for (size_t place = 0; place <= schedule->length; place++) {
        if (place >= least)
            find_open(rules, option_count, open + (place - least) * option_count);
        if (rules && place < schedule->length) {
            const Cohort *cohort = &schedule->cohorts[place];
            make_trials(rules, points_row(&rules->problem->options, cohort->option), NAN, cohort->trials);
        }
    }
}
