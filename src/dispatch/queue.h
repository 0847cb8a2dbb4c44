/* One condition's experiments, as they go from pending to dealt to finished, and what they have been seen to cost. */
#pragma once

#include "store/store.h"

/* Positions count the requested experiments from 0. A zeroed queue has nothing to do. */
typedef struct {
    StatusView view;
    uint64_t cursor; /* all before this position is dealt or finished */
    uint64_t undealt, unfinished;
    uint64_t measured;
    double seconds, start_seconds, slowest_seconds;
} Queue;

/* Keeps its marks in the view. */
Queue queue_new(StatusView view, uint64_t count);

/* Marks up to `most` of the first pending positions as dealt. There must be that many. */
Span queue_deal(Queue *queue, uint64_t most);
/* Those of these positions that are not finished become pending again. Returns how many. */
uint64_t queue_take_back(Queue *queue, Span positions);
/* False if it was finished already. */
bool queue_finish(Queue *queue, uint64_t position);
