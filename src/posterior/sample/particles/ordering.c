#include "posterior/sample/particles/ordering.h"

#include <string.h>

enum { CURVE_BITS = 12, MOST_AXES = 3 };

/* The bits of a number, `axes` places apart. */
static uint16_t spread_bits(size_t number, size_t axes) {
    size_t spread = 0;
    for (size_t bit = 0; number >> bit; bit++)
        spread |= (number >> bit & 1) << bit * axes;
    return (uint16_t)spread;
}

/* Adds one axis's bits to the places on the curve of a block of particles. */
static void place_along(const Population *population, const MultivariateT *fitted, size_t axis, const uint16_t *bits,
                        size_t cells, size_t start, uint16_t *places) {
    const Kernels *kernels = fitted->kernels;
    const double *row = fitted->inverse + axis * population->dimension;
    size_t count = smaller(BLOCK, population->count - start);
    double standard[BLOCK];
    float shares[BLOCK];
    kernels->scale_shift(count, population->latents + start, row[0], -kernels->dot(axis + 1, row, fitted->means),
                         standard);
    for (size_t q = 1; q <= axis; q++)
        kernels->accumulate(count, population->latents + q * population->count + start, row[q], standard);
    kernels->narrow(count, standard, 0, shares);
    run_unary(kernels->singles[EACH_LOGISTIC], count, shares, shares);
    for (size_t i = 0; i < count; i++)
        places[start + i] |= bits[shares[i] < 1 ? (int)(shares[i] * (float)cells) : (int)cells - 1];
}

void population_order(const Population *population, const MultivariateT *fitted, uint16_t *places, uint32_t *order) {
    size_t count = population->count, axes = smaller(population->dimension, MOST_AXES);
    memset(places, 0, count * sizeof *places);
    for (size_t axis = 0; axis < axes; axis++) {
        size_t cells = (size_t)1 << CURVE_BITS / axes;
        uint16_t bits[1 << CURVE_BITS] = {0};
        for (size_t cell = 0; cell < cells; cell++)
            bits[cell] = (uint16_t)(spread_bits(cell, axes) << (axes - 1 - axis));
        for (size_t start = 0; start < count; start += BLOCK)
            place_along(population, fitted, axis, bits, cells, start, places);
    }
    uint32_t firsts[(1 << CURVE_BITS) + 1] = {0};
    for (size_t i = 0; i < count; i++)
        firsts[places[i] + 1]++;
    for (size_t place = 1; place < LENGTH(firsts); place++)
        firsts[place] += firsts[place - 1];
    for (size_t i = 0; i < count; i++)
        order[firsts[places[i]]++] = (uint32_t)i;
}
