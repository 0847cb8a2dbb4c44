/* Deals out orders on demand and gathers the reports. With few ranks, it computes too. */
#pragma once

#include "dispatch/schedule.h"
#include "dispatch/team.h"
#include "study/load.h"

typedef struct Master Master;

/* Briefs the workers, and sets everyone going. A lone process computes in `threads` threads; with more ranks that must
 * be 1. The schedule is for as many ranks as there are of either. */
Master *master_start(Team *team, int threads, const Study *study, const StudyOptions *options, Schedule *schedule,
                     Error *error);

/* False once all is finished, or after a stop, once what was finished has had its time to come in. */
bool master_active(const Master *master);
/* The next report, or NULL if none came in a moment's wait. */
Report *master_next(Master *master);

/* Also happens by itself when any rank gets a signal to stop. */
void master_stop(Master *master);
bool master_stopping(const Master *master);

/* Waits for the workers to leave, which a dead one never does: save the results first. If they do not, names them.
 * Then, or if the master's own step will not end, ends the process with this exit status. */
void master_finish(Master *master, int exit_status);
