/* A wide component need not be evaluated at all the nodes that narrow ones asked for. Those of one window are summed on
 * panels of half its spacing, a layer, and only the sum is interpolated: to about 1e-4 of its height at worst. */
#pragma once

#include "family/mixture/panels.h"

/* A component that reaches 6 widths either way has under 28 panels in its layer. */
enum { MOST_LAYER_NODES = 28 * PANEL_NODES };

/* For a continuous component with light tails. Returns its entropy. */
double layer_add(MixtureScratch *scratch, const Kernels *kernels, const Component *component);
/* Moves what the layers hold to the member's column. */
void layers_flush(MixtureScratch *scratch);
