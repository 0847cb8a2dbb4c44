/* A model with states. Those that follow from the data alone are further inputs of an ordinary posterior, which this
 * one wraps; the others it has that posterior carry for each particle. They change at every trial, so no table of the
 * candidates serves it. */
#pragma once

#include "posterior/posterior.h"

Posterior *with_states_new(const Setup *setup, const Model *model, double rate, Posterior *sibling,
                           PosteriorMaker *make);

/* A setup whose inputs include the process's states. Its one candidate is the first, at the first trial. */
Setup *setup_with_states(const Setup *setup, const Process *process, Arena *arena);
