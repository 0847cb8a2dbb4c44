/* Every rank but the master. */
#pragma once

#include "dispatch/team.h"

/* Receives the study and carries out orders, until the master dismisses it. */
void worker_serve(Team *team);
