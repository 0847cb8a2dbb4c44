/* The risk of one parameter vector on a test set, and its derivatives. */
#pragma once

#include "family/loss.h"
#include "measure/best_fit/slopes.h"
#include "trial/test_set.h"

typedef struct {
    Program *program;
    Terms terms;
} TestSetProgram;

typedef struct {
    const Process *process;
    const Kernels *kernels;
    Derivatives derivatives;
    bool convex; /* in the parameters, so that a local minimum is the least */

    const TestSet *test_set;
    double barrier; /* see LossBlock; the risk is the true one only while this is 0 */
    TestSetProgram values, slopes;
    Tally *tallies;
    size_t tally_capacity;
    double *loss_gradient, *loss_curvature, *finite_slopes; /* columns over a block */
} Objective;

Objective *objective_new(const Process *process, const Kernels *kernels, Arena *arena);
void objective_free(Objective *objective);
void objective_set_test_set(Objective *objective, const TestSet *test_set);

/* Infinite where the model is invalid at some site. */
double objective_risk(Objective *objective, const double *parameters);

/* Where the risk is finite: its gradient, and the Fisher information by rows. */
void objective_slopes(Objective *objective, const double *parameters, double *gradient, double *curvature);
