/* Gauss rules, with weights that sum to 1. */
#pragma once

#include <stddef.h>

/* For the uniform distribution on [0, 1]. */
void gauss_legendre(size_t count, double *nodes, double *weights);

/* The same of five nodes, ready made. */
enum { PANEL_NODES = 5 };
extern const double panel_nodes[PANEL_NODES], panel_weights[PANEL_NODES];

/* For the standard normal distribution. */
void gauss_hermite(size_t count, double *nodes, double *weights);
