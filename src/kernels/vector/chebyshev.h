/* Weighted sums of Chebyshev polynomials. */
#pragma once

#include "kernels/vector/weighted_sums.h"

/* sums[4j + r] += weight × T_4j(u) × T_r(u), which takes one operation for each degree, and few that wait for another.
 */
INLINE void add_chebyshev_products(size_t order, size_t vectors, const float *weights, const float *us, size_t left,
                                   Singles *restrict sums) {
    Singles low[PER_CHUNK][3], twice_fourth[PER_CHUNK], term[PER_CHUNK], before[PER_CHUNK];
    for (size_t v = 0; v < vectors; v++) {
        Singles u = low[v][0] = load(us + v * SINGLES, left, 0), second = low[v][1] = (u + u) * u - 1;
        Singles fourth = (second + second) * second - 1;
        low[v][2] = (u + u) * second - u;
        twice_fourth[v] = fourth + fourth;
        term[v] = load(weights + v * SINGLES, left, 0);
        before[v] = term[v] * fourth;
    }
    for (size_t k = 0; k < order; k += 4) {
        for (size_t v = 0; v < vectors; v++) {
            sums[k] += term[v];
            for (size_t r = 0; r < 3; r++)
                sums[k + r + 1] += term[v] * low[v][r];
            Singles next = twice_fourth[v] * term[v] - before[v];
            before[v] = term[v];
            term[v] = next;
        }
    }
}

INLINE void sum_chebyshev_products(size_t order, size_t vectors, Masses masses, const float *u, double *totals) {
    for (size_t g = 0, whole = whole_chunks(masses); g < masses.chunks.count;) {
        size_t end = whole - g > SINGLE_RUN / CHUNK ? g + SINGLE_RUN / CHUNK : whole;
        Singles sums[MOST_CHEBYSHEV_ORDER];
        for (size_t k = 0; k < order; k++)
            sums[k] = all(0);
        for (; g < end; g++)
            for (size_t k = 0, at = masses.chunks.starts[g]; k < PER_CHUNK; k += vectors, at += vectors * SINGLES)
                add_chebyshev_products(order, vectors, masses.values + at, u + at, SINGLES, sums);
        if (end == whole) {
            for (size_t at = rest_of(masses); at < masses.count; at += SINGLES)
                add_chebyshev_products(order, 1, masses.values + at, u + at, masses.count - at, sums);
            g = masses.chunks.count;
        }
        for (size_t k = 0; k < order; k++)
            totals[k] += total_singles(sums[k]);
    }
}

static void sum_along_one_axis(Masses masses, const float *u, size_t order, double *out) {
    /* With a constant, the sums stay in registers. */
    if (order == 8)
        sum_chebyshev_products(8, 1, masses, u, out);
    else
        sum_chebyshev_products(order, PER_CHUNK, masses, u, out);
    /* T_4j × T_r is the mean of T_(4j + r) and T_(4j - r). */
    for (size_t k = 5; k < order; k++)
        out[k] = k % 4 == 0 ? out[k] : 2 * out[k] - out[k - 2 * (k % 4)];
}

/* Over several axes the sums are a matrix product, of rows for the first axis with rows for the others. It is taken a
 * few chunks at a time, so that the rows stay in the first level of cache. */
#define PIECE (8 * PER_CHUNK)

/* The first `stride` rows are given. Fills those up to stride × order by the recurrence, which stays in registers. */
INLINE void raise_rows(size_t stride, size_t order, const Singles *restrict u, Singles (*restrict rows)[PIECE]) {
    for (size_t row = 0; row < stride; row++) {
        for (size_t first = 0; first < PIECE; first += 4) {
            Singles twice[4], term[4], before[4];
            for (size_t v = 0; v < 4; v++) {
                twice[v] = u[first + v] + u[first + v];
                term[v] = rows[row][first + v];
                before[v] = u[first + v] * term[v];
            }
#pragma GCC unroll 2
            for (size_t k = 1; k < order; k++) {
                for (size_t v = 0; v < 4; v++) {
                    Singles next = rows[row + k * stride][first + v] = twice[v] * term[v] - before[v];
                    before[v] = term[v];
                    term[v] = next;
                }
            }
        }
    }
}

/* Four rows of the first axis, by `height` of the others. */
INLINE void add_tile(size_t height, size_t width, Singles (*first)[PIECE], Singles (*others)[PIECE], Singles *sums) {
    Singles tile[3][4];
    for (size_t j = 0; j < height; j++)
        for (size_t k = 0; k < 4; k++)
            tile[j][k] = sums[j * width + k];
#pragma GCC unroll 2
    for (size_t v = 0; v < PIECE; v++)
        for (size_t k = 0; k < 4; k++)
            for (size_t j = 0; j < height; j++)
                tile[j][k] += first[k][v] * others[j][v];
    for (size_t j = 0; j < height; j++)
        for (size_t k = 0; k < 4; k++)
            sums[j * width + k] = tile[j][k];
}

/* The values of the piece that starts at this chunk, and 0 past the last. */
INLINE void gather_piece(Masses masses, size_t chunk, const float *values, Singles *out) {
    if (chunk + PIECE / PER_CHUNK <= whole_chunks(masses)) {
        for (size_t v = 0; v < PIECE; v++)
            out[v] = load(values + masses.chunks.starts[chunk + v / PER_CHUNK] + v % PER_CHUNK * SINGLES, SINGLES, 0);
        return;
    }
    for (size_t v = 0; v < PIECE; v++) {
        size_t g = chunk + v / PER_CHUNK;
        size_t at = g < masses.chunks.count ? masses.chunks.starts[g] + v % PER_CHUNK * SINGLES : masses.count;
        out[v] = at < masses.count ? load(values + at, masses.count - at, 0) : all(0);
    }
}

static void sum_along_axes(Masses masses, const ChebyshevAxes *axes, size_t count, double *out) {
    size_t width = axes->orders[0], height = count / width;
    Singles *sums = (Singles *)axes->scratch, u[PIECE];
    Singles(*first)[PIECE] = (Singles(*)[PIECE])(sums + count), (*others)[PIECE] = first + width;
    memset(sums, 0, count * sizeof *sums);
    for (size_t v = 0; v < PIECE; v++)
        first[0][v] = all(1);
    for (size_t g = 0; g < masses.chunks.count;) {
        gather_piece(masses, g, axes->coordinates[0], u);
        raise_rows(1, width, u, first);
        gather_piece(masses, g, masses.values, others[0]);
        for (size_t axis = 1, stride = 1; axis < (size_t)axes->count; stride *= axes->orders[axis++]) {
            gather_piece(masses, g, axes->coordinates[axis], u);
            raise_rows(stride, axes->orders[axis], u, others);
        }
        for (size_t k = 0; k < width; k += 4) {
            size_t j = 0;
            /* A tile of one row would wait on its own sums, so four rows go as two and two. */
            for (; j + 3 <= height && j + 4 != height; j += 3)
                add_tile(3, width, first + k, others + j, sums + j * width + k);
            for (; j < height; j += 2)
                add_tile(2, width, first + k, others + j, sums + j * width + k);
        }
        g += PIECE / PER_CHUNK;
        for (size_t k = 0; (g >= masses.chunks.count || g % (SINGLE_RUN / CHUNK) == 0) && k < count; k++) {
            out[k] += total_singles(sums[k]);
            sums[k] = all(0);
        }
    }
}

static void chebyshev_moments(Masses masses, const ChebyshevAxes *axes, double *out) {
    size_t count = 1;
    for (int axis = 0; axis < axes->count; axis++)
        count *= axes->orders[axis];
    memset(out, 0, count * sizeof *out);
    if (axes->count == 1)
        sum_along_one_axis(masses, axes->coordinates[0], count, out);
    else
        sum_along_axes(masses, axes, count, out);
}
