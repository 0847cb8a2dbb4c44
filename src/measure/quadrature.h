/* Rules for expectations over the target, fitted to a condition's truth and model. */
#pragma once

#include "study/target.h"

typedef struct {
    Rule rule;
    int order; /* Gauss nodes in y for a normal truth */
} Quadrature;

/* For the risks after each step, where every node is paid for many times. */
Quadrature quadrature_for_risks(const Condition *condition, const Target *target, Arena *arena);
/* About the most sites that it has for particles or a grid, without the cost of fitting it. */
double quadrature_most_sample_sites(const InputSpace *space);
/* For θ*: finer, and the same whatever the inference. */
Quadrature quadrature_for_best_fit(const Condition *condition, const Target *target, Arena *arena);
