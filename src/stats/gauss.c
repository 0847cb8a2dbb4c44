#include "stats/gauss.h"

#include <gsl/gsl_integration.h>

const double panel_nodes[PANEL_NODES] = {0.04691007703066800, 0.23076534494715845, 0.5, 0.76923465505284155,
                                         0.95308992296933200};
const double panel_weights[PANEL_NODES] = {0.11846344252809454, 0.23931433524968323, 0.28444444444444444,
                                           0.23931433524968323, 0.11846344252809454};

static void copy_rule(gsl_integration_fixed_workspace *rule, double *nodes, double *weights) {
    double total = 0;
    for (size_t i = 0; i < rule->n; i++)
        total += rule->weights[i];
    for (size_t i = 0; i < rule->n; i++) {
        nodes[i] = rule->x[i];
        weights[i] = rule->weights[i] / total;
    }
    gsl_integration_fixed_free(rule);
}

void gauss_legendre(size_t count, double *nodes, double *weights) {
    copy_rule(gsl_integration_fixed_alloc(gsl_integration_fixed_legendre, count, 0, 1, 0, 0), nodes, weights);
}

void gauss_hermite(size_t count, double *nodes, double *weights) {
    copy_rule(gsl_integration_fixed_alloc(gsl_integration_fixed_hermite, count, 0, 0.5, 0, 0), nodes, weights);
}
