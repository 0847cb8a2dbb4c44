/* Products of small, wide matrices. A stretch of each output row stays in registers until it is whole. */
#pragma once

#include "kernels/vector/lanes.h"

/* `vectors` is a constant, so that the loops over it unroll. The stretch may run past the `left` columns. */
INLINE void combine_stretch(size_t vectors, size_t left, size_t rows, size_t stride, const double *weights,
                            const double *b, bool adding, double *out) {
    Doubles sums[4];
    for (size_t v = 0; v < vectors; v++)
        sums[v] = adding ? load_doubles(out + DOUBLES * v, left - DOUBLES * v, 0) : all_doubles(0);
    size_t k = 0;
    /* A lone sum would wait on itself. */
    for (; vectors == 1 && k + 4 <= rows; k += 4) {
        Doubles terms[4];
        for (size_t r = 0; r < 4; r++)
            terms[r] = load_doubles(b + (k + r) * stride, left, 0);
        sums[0] +=
            weights[k] * terms[0] + weights[k + 1] * terms[1] + weights[k + 2] * terms[2] + weights[k + 3] * terms[3];
    }
    for (; k < rows; k++)
        for (size_t v = 0; v < vectors; v++)
            sums[v] += weights[k] * load_doubles(b + k * stride + DOUBLES * v, left - DOUBLES * v, 0);
    for (size_t v = 0; v < vectors; v++)
        store_doubles(out + DOUBLES * v, left - DOUBLES * v, sums[v]);
}

static void product(size_t rows, size_t inner, size_t columns, const double *a, const double *b, bool adding,
                    double *out) {
    for (size_t i = 0; i < rows; i++, a += inner, out += columns) {
        size_t j = 0;
        for (; j + 4 * DOUBLES <= columns; j += 4 * DOUBLES)
            combine_stretch(4, 4 * DOUBLES, inner, columns, a, b + j, adding, out + j);
        for (; j + DOUBLES <= columns; j += DOUBLES)
            combine_stretch(1, DOUBLES, inner, columns, a, b + j, adding, out + j);
        if (j < columns)
            combine_stretch(1, columns - j, inner, columns, a, b + j, adding, out + j);
    }
}

INLINE void multiply_stretch(size_t vectors, size_t left, size_t rows, size_t stride, const double *a, const double *b,
                             double *out) {
    Doubles sums[4] = {0};
    for (size_t k = 0; k < rows; k++)
        for (size_t v = 0, at = k * stride; v < vectors; v++, at += DOUBLES)
            sums[v] += load_doubles(a + at, left - DOUBLES * v, 0) * load_doubles(b + at, left - DOUBLES * v, 0);
    for (size_t v = 0; v < vectors; v++)
        store_doubles(out + DOUBLES * v, left - DOUBLES * v, sums[v]);
}

static void column_dots(size_t rows, size_t columns, const double *a, const double *b, double *out) {
    size_t j = 0;
    for (; j + 4 * DOUBLES <= columns; j += 4 * DOUBLES)
        multiply_stretch(4, 4 * DOUBLES, rows, columns, a + j, b + j, out + j);
    for (; j < columns; j += DOUBLES)
        multiply_stretch(1, columns - j, rows, columns, a + j, b + j, out + j);
}
