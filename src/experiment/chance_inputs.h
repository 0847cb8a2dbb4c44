/* The given and hidden inputs of a simulated trial, drawn from the target. They depend on the seed, the experiment and
 * the step alone, so that conditions are paired. */
#pragma once

#include "study/target.h"

typedef struct {
    const Condition *condition;
    bool has_given, has_hidden;
    Target target;
    const bool *held_out; /* may be NULL */
    Stream given, hidden;
} ChanceInputs;

ChanceInputs chance_inputs_make(const Condition *condition, const bool *held_out, Arena *arena);
void chance_inputs_reset(ChanceInputs *inputs, StreamKey key);

/* Fills x, of which only the given inputs count. */
void chance_inputs_draw_given(ChanceInputs *inputs, size_t step, double *x);
/* Fills in the hidden inputs of x. From a table, they are those of a row that agrees with x in what the design sees. */
void chance_inputs_draw_hidden(ChanceInputs *inputs, size_t step, double *x);
