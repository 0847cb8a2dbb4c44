#include "posterior/conjugate/vectors.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_qrng.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <string.h>

struct Vectors {
    const Process *process;
    double *normals, *values; /* one coordinate after another */
    double weights[EXACT_VECTORS];
    uint64_t stamp;
};

/* Sobol's points, each moved to the middle of its cell. GSL leaves out the first, which is the origin. */
static void fill_sobol(double *normals, unsigned dimension) {
    gsl_qrng *sequence = gsl_qrng_alloc(gsl_qrng_sobol, dimension);
    double point[MAX_PARAMETERS] = {0};
    for (size_t i = 0; i < EXACT_VECTORS; i++) {
        for (size_t k = 0; k < dimension; k++)
            normals[k * EXACT_VECTORS + i] = gsl_cdf_ugaussian_Pinv(point[k] + 0.5 / EXACT_VECTORS);
        gsl_qrng_get(sequence, point);
    }
    gsl_qrng_free(sequence);
}

Vectors *vectors_new(const Process *process, Arena *arena) {
    size_t dimension = (size_t)process->parameter_count, reach = smaller(dimension, gsl_qrng_sobol->max_dimension);
    Vectors *vectors = ARENA_NEW(arena, Vectors, 1);
    vectors->process = process;
    vectors->normals = ARENA_NEW(arena, double, dimension *EXACT_VECTORS);
    vectors->values = ARENA_NEW(arena, double, dimension *EXACT_VECTORS);
    for (size_t i = 0; i < EXACT_VECTORS; i++)
        vectors->weights[i] = 1.0 / EXACT_VECTORS;
    if (reach > 0)
        fill_sobol(vectors->normals, (unsigned)reach);

    /* Coordinates beyond the sequence's reach make a Latin hypercube. */
    Stream stream;
    stream_open(&stream, (StreamKey){0}, "exact vectors", NULL);
    gsl_rng generator = stream_generator(&stream);
    for (size_t k = reach; k < dimension; k++) {
        double *column = vectors->normals + k * EXACT_VECTORS;
        memcpy(column, vectors->normals, EXACT_VECTORS * sizeof *column);
        gsl_ran_shuffle(&generator, column, EXACT_VECTORS, sizeof *column);
    }
    return vectors;
}

ParameterSample vectors_place(Vectors *vectors, const Regression *regression, const double *means) {
    const Kernels *kernels = regression->kernels;
    for (int j = 0; j < regression->size; j++) {
        const double *normals = vectors->normals + (size_t)j * EXACT_VECTORS,
                     *column = regression_column(regression, j);
        double deviation = sqrt(regression->variances[j]);
        kernels->scale_shift(EXACT_VECTORS, normals, deviation, means[j], vectors->values + (size_t)j * EXACT_VECTORS);
        for (int i = 0; i < j; i++)
            kernels->accumulate(EXACT_VECTORS, normals, column[i] * deviation,
                                vectors->values + (size_t)i * EXACT_VECTORS);
    }
    return (ParameterSample){vectors->process, 1,    EXACT_VECTORS,   vectors->values,
                             vectors->weights, NULL, ++vectors->stamp};
}
