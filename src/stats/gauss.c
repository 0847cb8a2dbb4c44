#include "stats/gauss.h"

#include <gsl/gsl_integration.h>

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
