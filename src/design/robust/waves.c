#include "design/robust/waves.h"

#include <gsl/gsl_math.h>
#include <string.h>

enum { LINE_WAVES = 20 };

/* A coefficient's variance falls as its frequency to the minus this power. */
static const double SMOOTH_DECAY = 3.5;
static const double ROUGH_DECAY = 1;

static int squared_frequency(const Waves *waves, const int *orders) {
    int sum = 0;
    for (int input = 0; input < waves->dimension; input++)
        sum += orders[input] * orders[input];
    return sum;
}

static bool listed(const Waves *waves, const int *orders) {
    for (size_t w = 0; w < waves->count; w++)
        if (memcmp(waves->orders[w], orders, sizeof waves->orders[w]) == 0)
            return true;
    return false;
}

/* The slowest wave not yet listed is one order above a listed one. */
static void add_slowest(Waves *waves) {
    int least = 0, trial[MAX_INPUTS];
    for (size_t w = 0; w < waves->count; w++) {
        for (int input = 0; input < waves->dimension; input++) {
            memcpy(trial, waves->orders[w], sizeof trial);
            trial[input]++;
            int frequency = squared_frequency(waves, trial);
            if ((least == 0 || frequency < least) && !listed(waves, trial)) {
                least = frequency;
                memcpy(waves->orders[waves->count], trial, sizeof trial);
            }
        }
    }
    waves->count++;
}

Waves waves_make(const Kernels *kernels, int dimension, size_t site_limit, Arena *arena) {
    Waves waves = {.kernels = kernels, .count = 1, .dimension = dimension, .highest = 1};
    while (waves.count < (dimension == 1 ? LINE_WAVES : MAX_WAVES))
        add_slowest(&waves);
    for (size_t w = 0; w < waves.count; w++) {
        double frequency = sqrt(fmax(squared_frequency(&waves, waves.orders[w]), 1)), normaliser = 1;
        for (int input = 0; input < dimension; input++) {
            normaliser *= waves.orders[w][input] ? 2 : 1;
            waves.highest = GSL_MAX(waves.highest, waves.orders[w][input]);
        }
        for (int t = 0; t < TEXTURE_COUNT; t++)
            waves.textures[t][w] = normaliser * pow(frequency, t ? -ROUGH_DECAY : -SMOOTH_DECAY);
    }
    waves.cosines = matrix_make(arena, waves.highest, site_limit);
    return waves;
}

/* Row k - 1 is cos(k π u), by Chebyshev's recurrence. */
static void fill_cosines(Waves *waves, const Points *located, int input) {
    const Kernels *kernels = waves->kernels;
    size_t count = waves->cosines.columns = located->count;
    double *first = waves->cosines.values;
    for (size_t i = 0; i < count; i++)
        first[i] = M_PI * points_row(located, i)[input];
    kernels->cos(count, first, first);
    for (int k = 1; k < waves->highest; k++) {
        double *row = matrix_row(&waves->cosines, k);
        const double *previous = row - count, *before = k > 1 ? previous - count : NULL;
        for (size_t i = 0; i < count; i++)
            row[i] = 2 * first[i] * previous[i] - (before ? before[i] : 1);
    }
}

void waves_at(Waves *waves, const Points *located, Matrix *out) {
    *out = (Matrix){waves->count, located->count, out->values};
    for (size_t i = 0; i < out->rows * out->columns; i++)
        out->values[i] = 1;
    for (int input = 0; input < waves->dimension; input++) {
        fill_cosines(waves, located, input);
        for (size_t w = 0; w < waves->count; w++)
            if (waves->orders[w][input])
                waves->kernels->multiply(out->columns, matrix_row(&waves->cosines, waves->orders[w][input] - 1),
                                         matrix_row(out, w), matrix_row(out, w));
    }
}
