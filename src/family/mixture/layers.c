#include "family/mixture/layers.h"

#include <math.h>
#include <string.h>

static size_t panel_count(const Window *window) {
    return 2 * (size_t)(window->last - window->first);
}

static double *layer_of(MixtureScratch *scratch, Window *window) {
    if (window->layer == 0) {
        size_t start = scratch->layers_used, count = panel_count(window) * PANEL_NODES;
        scratch->layers = reserve(scratch->layers, &scratch->layer_capacity, start + count, sizeof(double));
        memset(scratch->layers + start, 0, count * sizeof(double));
        scratch->layers_used += count;
        window->layer = start + 1;
    }
    return scratch->layers + window->layer - 1;
}

double layer_add(MixtureScratch *scratch, const Kernels *kernels, const Component *component) {
    Extent extent = extent_of(&scratch->axis, component);
    Window *window = window_holding(scratch, window_of(&scratch->axis, component, extent));
    double width = window->spacing / 2, first = floor(extent.from / width);
    size_t count = smaller(MOST_LAYER_NODES, (size_t)(floor(extent.to / width) + 1 - first) * PANEL_NODES);
    double logs[MOST_LAYER_NODES], densities[MOST_LAYER_NODES], weights[MOST_LAYER_NODES];
    for (size_t panel = 0; panel < count / PANEL_NODES; panel++) {
        for (size_t k = 0; k < PANEL_NODES; k++) {
            logs[panel * PANEL_NODES + k] = (first + (double)panel + panel_nodes[k]) * width;
            weights[panel * PANEL_NODES + k] = panel_weights[k];
        }
    }
    component->family->mixing->log_densities(response_of(component), kernels, count, logs, logs);
    kernels->exp(count, logs, densities);
    kernels->accumulate(count, densities, component->weight,
                        layer_of(scratch, window) + (size_t)(first - 2 * window->first) * PANEL_NODES);
    return -width * kernels->co_deviation(count, weights, densities, 0, logs, 0);
}

/* By Newton's divided differences, which replace the values. */
static void interpolate(double *values, double from, double width, size_t count, const double *restrict nodes,
                        double *restrict sums) {
    for (int order = 1; order < PANEL_NODES; order++)
        for (int k = PANEL_NODES - 1; k >= order; k--)
            values[k] = (values[k] - values[k - 1]) / (panel_nodes[k] - panel_nodes[k - order]);
    for (size_t i = 0; i < count; i++) {
        double at = (nodes[i] - from) / width, density = values[PANEL_NODES - 1];
        for (int k = PANEL_NODES - 2; k >= 0; k--)
            density = density * (at - panel_nodes[k]) + values[k];
        sums[i] += density > 0 ? density : 0;
    }
}

void layers_flush(MixtureScratch *scratch) {
    for (Window *window = scratch->windows; window < scratch->windows + scratch->window_count; window++) {
        if (window->layer == 0)
            continue;
        double width = window->spacing / 2, *values = layer_of(scratch, window);
        size_t start = first_node_from(scratch, window->first * window->spacing);
        for (size_t panel = 0; panel < panel_count(window); panel++) {
            double from = (2 * window->first + (double)panel) * width;
            size_t end = first_node_from(scratch, from + width);
            interpolate(values + panel * PANEL_NODES, from, width, end - start, scratch->columns[NODE] + start,
                        scratch->columns[MEMBER] + start);
            start = end;
        }
        window->layer = 0;
    }
    scratch->layers_used = 0;
}
