/* The parameters that a table of draws gives. They do not vary one by one: a row fixes them all. The prior of each is
 * its column, as a discrete distribution in the order of the rows. */
#pragma once

#include "study/study.h"

/* The parameter whose place on a grid, or latent number, decides this one: the first that is drawn, or itself. */
static inline int parameter_axis(const Process *process, int parameter) {
    for (int first = 0; first < parameter && process->parameters[parameter].draws_column >= 0; first++)
        if (process->parameters[first].draws_column >= 0)
            return first;
    return parameter;
}

/* Is the prior nothing but rows of draws? Then weighting the rows gives the posterior exactly. */
static inline bool model_is_table(const Model *model) {
    bool any = false;
    for (int m = 0; m < model_process_count(model); m++) {
        const Process *process = model_process(model, m);
        for (int p = 0; p < process->parameter_count; p++) {
            if (process->parameters[p].draws_column < 0)
                return false;
            any = true;
        }
    }
    return any;
}
