/* The master's end of the messages to and from the other ranks. No call waits for a worker, which may be stopped. */
#pragma once

#include "dispatch/report.h"
#include "dispatch/team.h"

typedef struct Workers Workers;

Workers *workers_new(const Team *team, size_t record_length);
/* Only once none is awaited. */
void workers_free(Workers *workers);

void workers_order(Workers *workers, int rank, Order order);
void workers_dismiss(Workers *workers);

/* Takes in what has come. Returns whether anything had. */
bool workers_listen(Workers *workers);
/* A report that has arrived whole, and who sent it; or NULL. */
Report *workers_take(Workers *workers, int *rank);

/* Whether any has been asked to stop by a signal. */
bool workers_signalled(const Workers *workers);
/* Whether any has yet to say farewell, or a report is still on its way. */
bool workers_awaited(const Workers *workers);
bool workers_said_farewell(const Workers *workers, int rank);
