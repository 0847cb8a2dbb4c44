#include "posterior/sample/particles/history.h"

#include <stdlib.h>
#include <string.h>

/* Only this many of the latest groups and values are searched for a match, which keeps adding cheap. */
enum { SEARCH_DEPTH = 256 };

void history_clear(History *history) {
    for (size_t g = 0; g < history->count; g++) {
        deallocate(history->groups[g].values);
        deallocate(history->groups[g].weights);
    }
    history->count = history->settled = 0;
    history->pending_weight = 0;
}

void history_free(History *history) {
    history_clear(history);
    deallocate(history->groups);
}

static Group *group_at(History *history, const double *x, int dimension) {
    size_t bytes = (size_t)dimension * sizeof *x;
    for (size_t back = 1; back <= smaller(history->count, SEARCH_DEPTH); back++)
        if (memcmp(history->groups[history->count - back].x, x, bytes) == 0)
            return &history->groups[history->count - back];
    history->groups = reserve(history->groups, &history->capacity, history->count + 1, sizeof(Group));
    Group *group = &history->groups[history->count++];
    *group = (Group){0};
    memcpy(group->x, x, bytes);
    return group;
}

void history_settle(History *history, int dimension, double weight) {
    Group *group = group_at(history, history->pending_x, dimension);
    history->pending_weight = 0;
    history->settled++;
    history->weight = weight;
    double y = history->pending_y, before = y - group->mean, share = weight / (group->total + weight);
    group->squares += group->total * share * before * before;
    group->mean += share * before;
    group->total += weight;
    for (size_t back = 1; back <= smaller(group->count, SEARCH_DEPTH); back++) {
        if (group->values[group->count - back] == y) {
            group->weights[group->count - back] += weight;
            return;
        }
    }
    group->values = reserve(group->values, &group->value_capacity, group->count + 1, sizeof y);
    group->weights = reserve(group->weights, &group->weight_capacity, group->count + 1, sizeof weight);
    group->values[group->count] = y;
    group->weights[group->count++] = weight;
}

void history_add_log_likelihood(const History *history, Likelihood *likelihood, const Positions *positions,
                                double *sums) {
    if (likelihood->replay) {
        replay_add_log_likelihood(likelihood->replay, positions->values, positions->count, history->settled,
                                  history->weight, history->pending_weight, sums);
        return;
    }
    for (size_t g = 0; g < history->count; g++) {
        const Group *group = &history->groups[g];
        Outcomes outcomes = {group->count, group->values, group->weights,
                             group->total, group->mean,   group->squares / group->total};
        if (!single_gather_likelihood(likelihood->single, &positions->terms, positions->stamp, group->x, &outcomes,
                                      sums))
            likelihood_add(likelihood, positions, group->x, &outcomes, sums);
    }
    single_settle(likelihood->single, sums);
    if (history->pending_weight > 0) {
        Outcomes pending = single_outcome(&history->pending_y, &history->pending_weight);
        likelihood_add(likelihood, positions, history->pending_x, &pending, sums);
    }
}
