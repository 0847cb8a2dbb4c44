/* Until experiment/learner.h has these, no study can stop early, give an input or make an estimate. */
#pragma once

#include <math.h>

#include "experiment/learner.h"

static inline const TrialLog *learner_log(const Learner *learner) {
    return learner_setup(learner)->log;
}

static inline void learner_given(Learner *learner, const double *x) {
    (void)learner;
    (void)x;
}

static inline bool learner_stopped(Learner *learner) {
    (void)learner;
    return false;
}

static inline double learner_estimate(Learner *learner) {
    (void)learner;
    return NAN;
}
