/* Times a few experiments of each condition, in a few seconds however costly they are. */
#pragma once

#include "experiment/simulator.h"
#include "store/store.h"

typedef enum {
    TRIAL_UNTRIED,
    TRIAL_UNFINISHED, /* not even a step was finished, so the cost is far more than shown */
    TRIAL_SCALED,     /* from the first steps of one experiment */
    TRIAL_MEASURED,   /* on whole experiments */
} TrialKind;

typedef struct {
    TrialKind kind;
    double seconds;       /* of processor time, for an experiment */
    double setup_seconds; /* and once for the condition */
    Status failure;       /* of the first experiment that failed, or STATUS_PENDING */
    Error why;
} Trial;

/* One for each of the study's conditions; only the chosen ones are tried. */
Trial *trials_run(const Request *request, const Kernels *kernels, Arena *arena, Error *error);
