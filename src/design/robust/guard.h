/* Keeps the inputs spread like the target where a tangent cannot see the danger.
 *
 * Where a model is all but certain of a discrete answer, an observation seems to be worth nothing, and so does a bias
 * there. Yet a wrong answer there costs the most. The guard is a squared distance between the inputs and the target
 * that owes nothing to the model: a maximum mean discrepancy, whose kernel is the covariance of a rough misfit. */
#pragma once

#include "design/robust/evidence.h"

typedef struct {
    const Kernels *kernels;
    MisfitKernel kernel;
    double means[MAX_WAVES]; /* of the waves under the target */
    double sums[MAX_WAVES];  /* of the waves over the observations, less as many times their means */
    size_t observations;
    double *own_terms; /* k(x, x) at each listed input, but for the nugget */
} Guard;

/* `at_nodes` holds the waves at the nodes of a rule with these weights. */
Guard guard_make(const Waves *waves, const Matrix *at_nodes, const double *weights, size_t list_limit, Arena *arena);
/* Turns to a list of inputs, with these waves. */
void guard_list(Guard *guard, const Matrix *waves);
void guard_reset(Guard *guard);
/* `waves` are those at the observation's input. */
void guard_observe(Guard *guard, const double *waves);

/* Takes from each score `weight` times the distance after an observation there, up to a constant. `visits` counts the
 * observations nearest to each site, and `shares` is the target's mass nearest to it. */
void guard_score(const Guard *guard, const Matrix *waves, const double *visits, const double *shares, double weight,
                 double *scores);
/* The same for one input that is not listed. */
void guard_score_one(const Guard *guard, const Matrix *waves, double visits, double share, double weight,
                     double *score);
