/* A design that the study writes: the candidate with the greatest `score`, or the one nearest to `next`. */
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "design/design.h"
#include "design/protocol/clauses.h"

typedef struct {
    const Clause *score; /* NULL if it picks by `next` */
    double *scores;
    double least[MAX_INPUTS], greatest[MAX_INPUTS], unit[MAX_INPUTS]; /* of each input, over the candidates */
} Written;

static void *create(const Setup *setup, Arena *arena) {
    const Points *candidates = &setup->candidates;
    Written *state = ARENA_NEW(arena, Written, 1);
    state->score = protocol_clause(setup->condition->protocol, CLAUSE_SCORE);
    state->scores = ARENA_NEW(arena, double, candidates->count);
    for (int i = 0; i < candidates->dimension; i++) {
        size_t stride = (size_t)candidates->dimension;
        gsl_stats_minmax(&state->least[i], &state->greatest[i], candidates->values + i, stride, candidates->count);
        double deviation = gsl_stats_sd(candidates->values + i, stride, candidates->count);
        state->unit[i] = deviation > 0 ? deviation : 1;
    }
    return state;
}

static void score_candidates(Written *state, const Knowledge *knowledge) {
    const Points *candidates = &knowledge->setup->candidates;
    NodeValues scores = interpreter_values(knowledge->interpreter, state->score->node);
    for (size_t c = 0; c < candidates->count; c++) {
        state->scores[c] = node_value(scores, c);
        if (!is_spent(knowledge, c))
            clause_check(knowledge->interpreter, state->score, state->scores[c], points_row(candidates, c));
    }
}

/* Each input counts in units of its SD. A value far beyond the candidates would round their differences away. */
static void score_nearness(Written *state, const Knowledge *knowledge) {
    const Protocol *protocol = knowledge->setup->condition->protocol;
    const Points *candidates = &knowledge->setup->candidates;
    for (size_t c = 0; c < candidates->count; c++)
        state->scores[c] = 0;
    for (const Clause *clause = protocol->clauses; clause < protocol->clauses + protocol->clause_count; clause++) {
        if (clause->kind != CLAUSE_NEXT)
            continue;
        int i = clause->input;
        double wanted = interpreter_value(knowledge->interpreter, clause->node), margin = 1000 * state->unit[i];
        clause_check(knowledge->interpreter, clause, wanted, NULL);
        wanted = fmin(fmax(wanted, state->least[i] - margin), state->greatest[i] + margin);
        for (size_t c = 0; c < candidates->count; c++) {
            double distance = (points_row(candidates, c)[i] - wanted) / state->unit[i];
            state->scores[c] -= distance * distance;
        }
    }
}

static size_t choose(void *context, const Knowledge *knowledge) {
    Written *state = context;
    if (state->score)
        score_candidates(state, knowledge);
    else
        score_nearness(state, knowledge);
    return first_best(knowledge, state->scores);
}

static double score(void *context, const Knowledge *knowledge, const double *x) {
    const Written *state = context;
    interpreter_visit(knowledge->interpreter, (Site){x, NO_CANDIDATE});
    return interpreter_value(knowledge->interpreter, state->score->node);
}

const Design written_design = {.traits.method = PICKS_BY_FORMULA, .create = create, .choose = choose, .score = score};
