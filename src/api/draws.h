/* Equally likely draws from a participant's posterior. */
#pragma once

#include "api/participant.h"

/* A nested model has no parameters of its own to draw. */
bool model_can_be_drawn(const Model *model, Error *error);

/* Fills `count` rows, each with the model's quantities. Under one_of, those of the members not drawn are NaN.
 * The same observations give the same rows. */
bool participant_draws(Participant *participant, size_t count, double *values, Error *error);
