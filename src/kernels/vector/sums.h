/* Reductions over whole arrays of doubles. Each keeps four vectors going, since an addition waits several cycles for
 * the one before. */
#pragma once

#include "kernels/vector/functions.h"

static Range range(size_t count, const double *a) {
    Doubles least = all(INFINITY), greatest = all(-INFINITY);
    DoubleMask unordered = {0};
    size_t at = 0;
    for (; at + 4 * DOUBLES <= count; at += 4 * DOUBLES) {
        Doubles v[4];
        for (size_t k = 0; k < 4; k++)
            v[k] = load(a + at + k * DOUBLES, DOUBLES, 0);
        least = lesser(least, lesser(lesser(v[0], v[1]), lesser(v[2], v[3])));
        greatest = greater(greatest, greater(greater(v[0], v[1]), greater(v[2], v[3])));
        unordered |= is_nan(v[0]) | is_nan(v[1]) | is_nan(v[2]) | is_nan(v[3]);
    }
    for (; at < count; at += DOUBLES) {
        Doubles value = load(a + at, count - at, a[0]);
        least = lesser(least, value);
        greatest = greater(greatest, value);
        unordered |= is_nan(value);
    }
    return any((SingleMask)unordered) ? (Range){NAN, NAN} : (Range){least_lane(least), greatest_lane(greatest)};
}

static double dot(size_t count, const double *a, const double *b) {
    Doubles sums[4] = {0};
    size_t i = 0;
    for (; i + 4 * DOUBLES <= count; i += 4 * DOUBLES)
        for (size_t k = 0, at = i; k < 4; k++, at += DOUBLES)
            sums[k] += load(a + at, DOUBLES, 0) * load(b + at, DOUBLES, 0);
    for (; i < count; i += DOUBLES)
        sums[0] += load(a + i, count - i, 0) * load(b + i, count - i, 0);
    return total_doubles((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

static double co_deviation(size_t count, const double *weights, const double *a, double a_centre, const double *b,
                           double b_centre) {
    Doubles sums[4] = {0};
    size_t i = 0;
    for (; i + 4 * DOUBLES <= count; i += 4 * DOUBLES)
        for (size_t k = 0, at = i; k < 4; k++, at += DOUBLES)
            sums[k] += load(weights + at, DOUBLES, 0) * (load(a + at, DOUBLES, 0) - a_centre) *
                       (load(b + at, DOUBLES, 0) - b_centre);
    for (; i < count; i += DOUBLES)
        sums[0] += load(weights + i, count - i, 0) * (load(a + i, count - i, 0) - a_centre) *
                   (load(b + i, count - i, 0) - b_centre);
    return total_doubles((sums[0] + sums[1]) + (sums[2] + sums[3]));
}
