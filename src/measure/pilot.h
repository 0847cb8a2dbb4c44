/* Stand-ins for the integrands that a condition's risks will have: the expected log loss, as a function of x, of a few
 * prior draws of the model under a few draws of the truth. They depend on the condition alone, not on the seed. */
#pragma once

#include "study/target.h"

enum { PILOT_PAIRS = 16 };

typedef struct Pilot Pilot;

Pilot *pilot_new(const Condition *condition, const Target *target, Arena *arena);

/* sums[pair] += weight × the loss with one input set to `value`; each pair has its own draw of the other inputs. */
void pilot_add(Pilot *pilot, int input, double value, double weight, double *sums);
