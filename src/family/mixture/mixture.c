#include "family/mixture/mixture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "family/mixture/layers.h"

void mixture_add(Mixture *mixture, Component component) {
    mixture->components = reserve(mixture->components, &mixture->capacity, mixture->count + 1, sizeof component);
    mixture->components[mixture->count++] = component;
}

void mixture_free(Mixture *mixture) {
    if (mixture->scratch) {
        free(mixture->scratch->windows);
        free(mixture->scratch->edges);
        free(mixture->scratch->storage);
        free(mixture->scratch->layers);
    }
    free(mixture->scratch);
    free(mixture->components);
    *mixture = (Mixture){0};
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
    if (count > MOST_LAYER_NODES && !component->family->discrete && extent.tail_octaves == 0)
        return layer_add(scratch, kernels, component);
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
    lay_panels(scratch, components, mixture->count, discrete);

    double member_weight = 0, **columns = scratch->columns;
    for (size_t c = 0; c < mixture->count; c++) {
        entropies.given_component += components[c].weight * add_component(scratch, kernels, &components[c]);
        member_weight += components[c].weight;
        if (c + 1 < mixture->count && components[c + 1].member == components[c].member)
            continue;
        layers_flush(scratch);
        if (member_weight > 1e-290)
            entropies.given_member += spread_of(scratch, kernels, MEMBER, member_weight);
        kernels->add(scratch->node_count, columns[WHOLE], columns[MEMBER], columns[WHOLE]);
        memset(columns[MEMBER], 0, scratch->node_count * sizeof(double));
        member_weight = 0;
    }
    entropies.whole = spread_of(scratch, kernels, WHOLE, 1);
    return entropies;
}
