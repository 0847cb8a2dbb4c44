/* Where a mixture's entropies are integrated. Each component asks for the edges of Gauss panels on a lattice whose
 * spacing is a power of two near its own width. Lattices nest, so overlapping components share their edges, and a
 * narrow one refines only its own stretch. */
#pragma once

#include "family/mixture/component.h"
#include "family/shared.h"

enum { PANEL_NODES = 5 };
/* On [0, 1]. */
extern const double panel_nodes[PANEL_NODES], panel_weights[PANEL_NODES];

/* Lattice points first × spacing to last × spacing. */
typedef struct {
    double spacing, first, last;
    int tail_octaves;
    size_t layer; /* where its own densities start in `layers`, plus 1; 0 if it has none */
} Window;

/* The columns that have a value for each node. */
enum { NODE, WEIGHT, WHOLE, MEMBER, BASE, BASE_TAG, LOGS, DENSITIES, COLUMN_COUNT };

typedef struct MixtureScratch {
    Window *windows; /* merged, by spacing and then by place */
    double *edges, *storage, *columns[COLUMN_COUNT], *layers;
    size_t window_count, edge_count, node_count, layers_used;
    size_t window_capacity, edge_capacity, storage_capacity, layer_capacity;
} MixtureScratch;

static inline Response response_of(const Component *component) {
    return (Response){component->family, 3, component->arguments};
}

static inline Extent extent_of(const Component *component) {
    if (component->family)
        return component->family->mixing->extent(response_of(component));
    return (Extent){component->arguments[0], component->arguments[0], 0, 0};
}

Window window_of(Extent extent, bool discrete);
/* The merged window that holds a component's own. */
Window *window_holding(const MixtureScratch *scratch, Window own);

void lay_panels(MixtureScratch *scratch, const Component *components, size_t count, bool discrete);
size_t first_node_from(const MixtureScratch *scratch, double value);
