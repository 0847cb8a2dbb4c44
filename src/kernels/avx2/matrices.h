/* AVX2: products of small, wide matrices. A stretch of each output row stays in registers until it is whole. */
#pragma once

#include "kernels/avx2/lanes.h"

/* `vectors` is a constant, so that the loops over it unroll. The stretch may run past the `left` columns. */
static inline void combine_stretch(size_t vectors, size_t left, size_t rows, size_t stride, const double *weights,
                                   const double *b, bool adding, double *out) {
    __m256d sums[4];
    for (size_t v = 0; v < vectors; v++)
        sums[v] = adding ? load4(out + 4 * v, left - 4 * v, 0) : all4(0);
    for (size_t k = 0; k < rows; k++)
        for (size_t v = 0; v < vectors; v++)
            sums[v] += weights[k] * load4(b + k * stride + 4 * v, left - 4 * v, 0);
    for (size_t v = 0; v < vectors; v++)
        store4(out + 4 * v, left - 4 * v, sums[v]);
}

static void product(size_t rows, size_t inner, size_t columns, const double *a, const double *b, bool adding,
                    double *out) {
    for (size_t i = 0; i < rows; i++, a += inner, out += columns) {
        size_t j = 0;
        for (; j + 16 <= columns; j += 16)
            combine_stretch(4, 16, inner, columns, a, b + j, adding, out + j);
        for (; j + 4 <= columns; j += 4)
            combine_stretch(1, 4, inner, columns, a, b + j, adding, out + j);
        if (j < columns)
            combine_stretch(1, columns - j, inner, columns, a, b + j, adding, out + j);
    }
}

static inline void multiply_stretch(size_t vectors, size_t left, size_t rows, size_t stride, const double *a,
                                    const double *b, double *out) {
    __m256d sums[4] = {0};
    for (size_t k = 0; k < rows; k++)
        for (size_t v = 0, at = k * stride; v < vectors; v++, at += 4)
            sums[v] += load4(a + at, left - 4 * v, 0) * load4(b + at, left - 4 * v, 0);
    for (size_t v = 0; v < vectors; v++)
        store4(out + 4 * v, left - 4 * v, sums[v]);
}

static void column_dots(size_t rows, size_t columns, const double *a, const double *b, double *out) {
    size_t j = 0;
    for (; j + 16 <= columns; j += 16)
        multiply_stretch(4, 16, rows, columns, a + j, b + j, out + j);
    for (; j < columns; j += 4)
        multiply_stretch(1, columns - j, rows, columns, a + j, b + j, out + j);
}
