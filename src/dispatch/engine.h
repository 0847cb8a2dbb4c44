/* A rank's computing: a thread that turns orders into reports, leaving the first thread free for messages and the file.
 */
#pragma once

#include "dispatch/report.h"
#include "kernels/kernels.h"

/* A rank holds at most this many orders at a time, including the one that it is working on. */
enum { MAX_ORDERS = 3 };

typedef struct Engine Engine;

Engine *engine_start(const Study *study, const Kernels *kernels, Error *error);
/* False if the thread is deep in a step, which can take hours. It still uses the study then: end the process. */
bool engine_free(Engine *engine);

void engine_order(Engine *engine, Order order);

/* The next report that is full, closes its order or has waited long enough. Waits up to `seconds`, else gives NULL. */
Report *engine_take(Engine *engine, double seconds);

/* Abandons the experiment in hand and all orders, without waiting. What was finished can be taken at once. */
void engine_stop(Engine *engine);
