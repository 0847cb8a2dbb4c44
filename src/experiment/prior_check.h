/* Looks for an invalid truth or model before anything runs, by trying draws from the priors at likely inputs. */
#pragma once

#include "study/study.h"

bool try_prior_draws(const Study *study, const Condition *condition, Error *error);
