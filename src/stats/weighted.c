#include "stats/weighted.h"

#include <gsl/gsl_sort.h>
#include <math.h>

#include "base/memory.h"

typedef struct {
    double value, weight;
} Atom;

/* The least value at or below which lies the wanted mass, by a weighted quickselect: a sort takes seconds on a grid. */
static double select_by_mass(Atom *atoms, size_t count, double wanted) {
    double pivot = NAN;
    while (count > 0) {
        /* Not the middle, where a symmetric formula on a grid has its extreme. */
        pivot = atoms[count * 382 / 1000].value;
        double below = 0, tied = 0;
        for (size_t i = 0; i < count; i++) {
            below += atoms[i].value < pivot ? atoms[i].weight : 0;
            tied += atoms[i].value == pivot ? atoms[i].weight : 0;
        }
        bool down = below > 0 && wanted <= below;
        if (!down && wanted <= below + tied)
            break;
        wanted -= down ? 0 : below + tied;
        size_t kept = 0;
        for (size_t i = 0; i < count; i++)
            if (down ? atoms[i].value < pivot : atoms[i].value > pivot)
                atoms[kept++] = atoms[i];
        count = kept;
    }
    return pivot;
}

double weighted_quantile(size_t count, const double *values, const double *weights, double probability) {
    Atom *atoms = NEW(Atom, count);
    size_t kept = 0;
    double total = 0;
    bool defined = true;
    for (size_t i = 0; i < count; i++) {
        if (weights[i] > 0) {
            atoms[kept++] = (Atom){values[i], weights[i]};
            total += weights[i];
            defined = defined && !isnan(values[i]);
        }
    }
    double found = defined ? select_by_mass(atoms, kept, probability * total) : NAN;
    deallocate(atoms);
    return found;
}

size_t weighted_pick(size_t count, const double *weights, double mass) {
    size_t picked = 0;
    for (size_t i = 0; i < count && mass >= 0; i++) {
        picked = weights[i] > 0 ? i : picked;
        mass -= weights[i];
    }
    return picked;
}

size_t count_below(size_t count, const double *sorted, double value) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (sorted[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t sort_distinct(size_t count, double *values) {
    gsl_sort(values, 1, count);
    size_t distinct = 1;
    for (size_t i = 1; i < count; i++)
        if (values[i] != values[distinct - 1])
            values[distinct++] = values[i];
    return distinct;
}
