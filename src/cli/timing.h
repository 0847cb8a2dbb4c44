/* Times a few experiments of each condition, in a few seconds however costly they are. */
#pragma once

#include "experiment/simulator.h"
#include "store/store.h"

typedef enum {
    TIMING_UNTRIED,
    TIMING_UNFINISHED, /* not even a step was finished, so the cost is far more than shown */
    TIMING_SCALED,     /* from the first steps of one experiment */
    TIMING_MEASURED,   /* on whole experiments */
} TimingKind;

typedef struct {
    TimingKind kind;
    double seconds;       /* of processor time, for an experiment */
    double setup_seconds; /* and once for the condition */
    Status failure;       /* of the first experiment that failed, or STATUS_PENDING */
    Error why;
} Timing;

/* One for each of the study's conditions; only the chosen ones are tried. */
Timing *time_conditions(const Request *request, const Kernels *kernels, Arena *arena, Error *error);
