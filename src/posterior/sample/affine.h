/* A shortcut for a weighted sample whose mean is affine in the parameters, with normal noise of known size: the mean
 * and variance of y at any input follow from those of the parameters, with no table. */
#pragma once

#include "posterior/sample/sample.h"

bool process_is_affine(const Process *process);

/* Fills the Gaussian bound on each candidate's information. False if the shortcut does not apply. */
bool affine_information_bounds(WeightedSample *sample, double *bounds);

/* False if the shortcut does not apply. */
bool affine_predictive_means(WeightedSample *sample, const Points *sites, double *means);
