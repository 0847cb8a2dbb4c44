/* Keeps the inputs spread like the target where a tangent cannot see the danger.
 *
 * Where a model is all but certain of a discrete answer, an observation seems to be worth nothing, and so does a bias
 * there. Yet a wrong answer there costs the most. This is a squared distance between the inputs and the target
 * that owes nothing to the model: a maximum mean discrepancy (Gretton et al. 2012), whose kernel is the covariance of a
 * rough misfit. */
#pragma once

#include "design/robust/evidence.h"

typedef struct {
    const Kernels *kernels;
    MisfitKernel kernel;
    double means[MAX_WAVES]; /* of the waves under the target */
    double sums[MAX_WAVES];  /* of the waves over the observations, less as many times their means */
    size_t observations;
    double *own_terms; /* k(x, x) at each listed input, but for the nugget */
} Discrepancy;

/* `at_nodes` holds the waves at the nodes of a rule with these weights. */
Discrepancy discrepancy_make(const Waves *waves, const Matrix *at_nodes, const double *weights, size_t list_limit,
                             Arena *arena);
/* Turns to a list of inputs, with these waves. */
void discrepancy_list(Discrepancy *discrepancy, const Matrix *waves);
void discrepancy_reset(Discrepancy *discrepancy);
/* `waves` are those at the observation's input. */
void discrepancy_observe(Discrepancy *discrepancy, const double *waves);

/* Takes from each score `weight` times the distance after an observation there, up to a constant. `visits` counts the
 * observations nearest to each site, and `shares` is the target's mass nearest to it. */
void discrepancy_score(const Discrepancy *discrepancy, const Matrix *waves, const double *visits, const double *shares,
                       double weight, double *scores);
/* The same for one input that is not listed. */
void discrepancy_score_one(const Discrepancy *discrepancy, const Matrix *waves, double visits, double share,
                           double weight, double *score);
