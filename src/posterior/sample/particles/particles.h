/* Importance sampling, with tempering, resampling and moves whenever the effective sample size falls under half. */
#pragma once

#include "posterior/posterior.h"

Posterior *particles_new(const Setup *setup, const Model *model, double rate, Posterior *sibling);
