#include "design/design.h"

#include <math.h>

#include "study/protocol.h"

double least_tied_with(double score) {
    return isfinite(score) ? score - 1e-11 * fabs(score) - 1e-15 : score;
}

bool candidate_precedes(const Setup *setup, size_t one, size_t other) {
    const double *a = points_row(&setup->candidates, one), *b = points_row(&setup->candidates, other);
    for (int i = 0; i < setup->candidates.dimension; i++)
        if (setup->condition->distinguished[i] && a[i] != b[i])
            return a[i] < b[i];
    return false;
}

size_t first_best(const Knowledge *knowledge, const double *scores) {
    size_t count = knowledge->setup->candidates.count, first = NO_CANDIDATE;
    const bool *spent = knowledge->spent;
    double best = spent ? NAN : knowledge->setup->kernels->range(count, scores).greatest;
    if (isnan(best)) {
        best = -INFINITY;
        for (size_t c = 0; c < count; c++)
            best = scores[c] > best && !(spent && spent[c]) ? scores[c] : best;
    }
    double tied = least_tied_with(best);
    for (size_t c = 0; c < count; c++)
        if (scores[c] >= tied && !(spent && spent[c]) &&
            (first == NO_CANDIDATE || candidate_precedes(knowledge->setup, c, first)))
            first = c;
    /* No score is a number, so a failure has been raised, and any candidate will do. */
    for (size_t c = 0; first == NO_CANDIDATE; c++)
        first = spent && spent[c] && c + 1 < count ? NO_CANDIDATE : c;
    return first;
}

size_t best_by_score(Score *score, void *state, const Knowledge *knowledge, const Points *points, double *scores) {
    for (size_t c = 0; c < points->count && !failed(knowledge->setup->failure); c++)
        if (!is_spent(knowledge, c))
            scores[c] = score(state, knowledge, points_row(points, c));
    return first_best(knowledge, scores);
}

bool setup_bars_candidates(const Setup *setup) {
    return setup->held_out || protocol_clause(setup->condition->protocol, CLAUSE_ALLOWED);
}
