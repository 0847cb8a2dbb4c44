/* The shapes from which a misfit is built. */
#pragma once

#include "stats/matrix.h"
#include "study/study.h"

enum { MAX_WAVES = 48 };
typedef enum { TEXTURE_SMOOTH, TEXTURE_ROUGH, TEXTURE_COUNT } Texture;

/* The misfit is a sum of waves, products of cosines of the unit cube's coordinates, with independent coefficients. A
 * texture says how their variances fall with frequency. */
typedef struct {
    const Kernels *kernels;
    size_t count;
    int dimension, highest;
    int orders[MAX_WAVES][MAX_INPUTS];
    double textures[TEXTURE_COUNT][MAX_WAVES];
    Matrix cosines;
} Waves;

Waves waves_make(const Kernels *kernels, int dimension, size_t site_limit, Arena *arena);

/* A row for each wave, and a column for each located point. */
void waves_at(Waves *waves, const Points *located, Matrix *out);
