/* Conjugate updating, for a normal response with known noise whose mean is affine in normal parameters. */
#pragma once

#include "posterior/posterior.h"

Posterior *exact_new(const Setup *setup, const Model *model, double rate, Posterior *sibling);
double exact_bytes(const Workload *load, const Process *process);

/* Of a posterior from exact_new: fills a square matrix F, by rows, such that F F' is the parameters' covariance. */
void exact_covariance_factor(const Posterior *posterior, double *factor);
