/* Entropies by Gauss panels. Each component asks for panel edges on a lattice whose spacing is a power of two near its
 * own width. Lattices nest, so overlapping components share their edges, and a narrow one refines only its own stretch.
 */
#include "response/mixture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PANEL_NODES = 5, LONGEST_SUMMED_PANEL = 8 };
static const double panel_nodes[PANEL_NODES] = {0.04691007703066800, 0.23076534494715845, 0.5, 0.76923465505284155,
                                                0.95308992296933200};
static const double panel_weights[PANEL_NODES] = {0.11846344252809454, 0.23931433524968323, 0.28444444444444444,
                                                  0.23931433524968323, 0.11846344252809454};

/* Lattice points first × spacing to last × spacing. */
typedef struct {
    double spacing, first, last;
    int tail_octaves;
} Window;

/* The columns that have a value for each node. */
enum { NODE, WEIGHT, WHOLE, MEMBER, BASE, BASE_TAG, LOGS, DENSITIES, COLUMN_COUNT };

struct MixtureScratch {
    Window *windows;
    double *edges, *storage, *columns[COLUMN_COUNT];
    size_t window_count, edge_count, node_count;
    size_t window_capacity, edge_capacity, storage_capacity;
};

void mixture_add(Mixture *mixture, Component component) {
    mixture->components = reserve(mixture->components, &mixture->capacity, mixture->count + 1, sizeof component);
    mixture->components[mixture->count++] = component;
}

void mixture_free(Mixture *mixture) {
    if (mixture->scratch) {
        free(mixture->scratch->windows);
        free(mixture->scratch->edges);
        free(mixture->scratch->storage);
    }
    free(mixture->scratch);
    free(mixture->components);
    *mixture = (Mixture){0};
}

static Response response_of(const Component *component) {
    return (Response){component->family, 3, component->arguments};
}

static Extent extent_of(const Component *component) {
    if (component->family)
        return component->family->mixing->extent(response_of(component));
    return (Extent){component->arguments[0], component->arguments[0], 0, 0};
}

static bool absorb(Window *kept, const Window *other) {
    if (kept->spacing != other->spacing || other->first > kept->last || other->last < kept->first)
        return false;
    kept->first = other->first < kept->first ? other->first : kept->first;
    kept->last = other->last > kept->last ? other->last : kept->last;
    kept->tail_octaves = other->tail_octaves > kept->tail_octaves ? other->tail_octaves : kept->tail_octaves;
    return true;
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int compare_windows(const void *a, const void *b) {
    const Window *left = a, *right = b;
    int by_spacing = compare_numbers(&left->spacing, &right->spacing);
    return by_spacing ? by_spacing : compare_numbers(&left->first, &right->first);
}

static void find_windows(const Mixture *mixture, bool discrete, MixtureScratch *scratch) {
    Window *windows = scratch->windows =
        reserve(scratch->windows, &scratch->window_capacity, mixture->count, sizeof(Window));
    size_t count = 0;
    for (size_t c = 0; c < mixture->count; c++) {
        Extent extent = extent_of(&mixture->components[c]);
        /* No finer than doubles can tell apart out there. */
        double resolution = fmax(fmax(extent.resolution, discrete ? 2 : 0), fmax(-extent.from, extent.to) * 0x1p-48);
        double spacing = ldexp(2, ilogb(resolution));
        Window window = {spacing, floor(extent.from / spacing), floor(extent.to / spacing) + 1, extent.tail_octaves};
        if (count == 0 || !absorb(&windows[count - 1], &window))
            windows[count++] = window;
    }
    qsort(windows, count, sizeof *windows, compare_windows);
    scratch->window_count = 1;
    for (size_t w = 1; w < count; w++)
        if (!absorb(&windows[scratch->window_count - 1], &windows[w]))
            windows[scratch->window_count++] = windows[w];
}

static void add_edge(MixtureScratch *scratch, double edge) {
    scratch->edges = reserve(scratch->edges, &scratch->edge_capacity, scratch->edge_count + 1, sizeof edge);
    scratch->edges[scratch->edge_count++] = edge;
}

static void find_edges(MixtureScratch *scratch) {
    scratch->edge_count = 0;
    for (size_t w = 0; w < scratch->window_count; w++) {
        Window window = scratch->windows[w];
        for (int64_t k = 0; window.first + (double)k <= window.last; k++)
            add_edge(scratch, (window.first + (double)k) * window.spacing);
        for (int octave = 0; window.tail_octaves > 0 && octave < window.tail_octaves + 3; octave++) {
            window = (Window){2 * window.spacing, ceil(window.first / 2) - 1, floor(window.last / 2) + 1,
                              window.tail_octaves};
            add_edge(scratch, window.first * window.spacing);
            add_edge(scratch, window.last * window.spacing);
        }
    }
    if (scratch->window_count > 1 || scratch->windows[0].tail_octaves > 0)
        qsort(scratch->edges, scratch->edge_count, sizeof(double), compare_numbers);
}

/* A short panel of counts is summed term by term. A long one lies where every component is smooth, and is integrated.
 */
static void place_nodes(MixtureScratch *scratch, bool discrete) {
    size_t room = scratch->edge_count * LONGEST_SUMMED_PANEL, count = 0;
    scratch->storage = reserve(scratch->storage, &scratch->storage_capacity, room * COLUMN_COUNT, sizeof(double));
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        scratch->columns[column] = scratch->storage + column * room;
    double *nodes = scratch->columns[NODE], *weights = scratch->columns[WEIGHT];
    for (size_t e = 0; e + 1 < scratch->edge_count; e++) {
        double from = scratch->edges[e], width = scratch->edges[e + 1] - from;
        bool summed = discrete && width <= LONGEST_SUMMED_PANEL;
        for (int k = 0; width > 0 && k < (summed ? (int)width : PANEL_NODES); k++, count++) {
            nodes[count] = summed ? from + k : from - (discrete ? 0.5 : 0) + width * panel_nodes[k];
            weights[count] = summed ? 1 : width * panel_weights[k];
        }
    }
    scratch->node_count = count;
    for (size_t i = 0; i < count; i++) {
        scratch->columns[WHOLE][i] = scratch->columns[MEMBER][i] = 0;
        scratch->columns[BASE_TAG][i] = NAN;
    }
}

static size_t first_node_from(const MixtureScratch *scratch, double value) {
    size_t low = 0, high = scratch->node_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (scratch->columns[NODE][middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Components with one shape share their log-gamma functions. */
static void add_log_base(MixtureScratch *scratch, const Component *component, size_t first, size_t count) {
    const Mixing *mixing = component->family->mixing;
    double tag = mixing->shape < 0 ? -1 : component->arguments[mixing->shape], **columns = scratch->columns;
    for (size_t i = first; i < first + count; i++) {
        if (columns[BASE_TAG][i] != tag) {
            columns[BASE_TAG][i] = tag;
            columns[BASE][i] = mixing->log_base(response_of(component), columns[NODE][i]);
        }
        columns[LOGS][i - first] += columns[BASE][i];
    }
}

/* Adds the component's density to its member's, and returns its entropy. */
static double add_component(MixtureScratch *scratch, const Kernels *kernels, const Component *component) {
    Extent extent = extent_of(component);
    size_t first = extent.tail_octaves > 0 ? 0 : first_node_from(scratch, extent.from);
    double **columns = scratch->columns;
    if (!component->family) {
        columns[MEMBER][first] += component->weight;
        return 0;
    }
    size_t end =
        extent.tail_octaves > 0 ? scratch->node_count : first_node_from(scratch, nextafter(extent.to, INFINITY));
    size_t count = end - first;
    component->family->mixing->log_densities(response_of(component), kernels, count, columns[NODE] + first,
                                             columns[LOGS]);
    if (component->family->mixing->log_base)
        add_log_base(scratch, component, first, count);
    kernels->exp(count, columns[LOGS], columns[DENSITIES]);
    kernels->accumulate(count, columns[DENSITIES], component->weight, columns[MEMBER] + first);
    return -kernels->co_deviation(count, columns[WEIGHT] + first, columns[DENSITIES], 0, columns[LOGS], 0);
}

/* -∫ f log(f / mass) */
static double spread_of(MixtureScratch *scratch, const Kernels *kernels, int column, double mass) {
    double **columns = scratch->columns;
    kernels->scale_shift(scratch->node_count, columns[column], 1 / mass, 1e-300, columns[LOGS]);
    kernels->log(scratch->node_count, columns[LOGS], columns[LOGS]);
    return -kernels->co_deviation(scratch->node_count, columns[WEIGHT], columns[column], 0, columns[LOGS], 0);
}

Entropies mixture_entropies(Mixture *mixture, const Kernels *kernels) {
    Entropies entropies = {0, 0, 0};
    if (mixture->count == 0)
        return entropies;
    if (!mixture->scratch)
        mixture->scratch = NEW(MixtureScratch, 1);
    MixtureScratch *scratch = mixture->scratch;
    const Component *components = mixture->components;
    bool discrete = !components[0].family || components[0].family->discrete;
    find_windows(mixture, discrete, scratch);
    find_edges(scratch);
    place_nodes(scratch, discrete);

    double member_weight = 0, **columns = scratch->columns;
    for (size_t c = 0; c < mixture->count; c++) {
        entropies.given_component += components[c].weight * add_component(scratch, kernels, &components[c]);
        member_weight += components[c].weight;
        if (c + 1 < mixture->count && components[c + 1].member == components[c].member)
            continue;
        if (member_weight > 1e-290)
            entropies.given_member += spread_of(scratch, kernels, MEMBER, member_weight);
        kernels->add(scratch->node_count, columns[WHOLE], columns[MEMBER], columns[WHOLE]);
        memset(columns[MEMBER], 0, scratch->node_count * sizeof(double));
        member_weight = 0;
    }
    entropies.whole = spread_of(scratch, kernels, WHOLE, 1);
    return entropies;
}
