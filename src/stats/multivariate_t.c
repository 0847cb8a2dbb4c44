#include "stats/multivariate_t.h"

#include <gsl/gsl_sf_gamma.h>
#include <math.h>
#include <string.h>

enum { STRETCH = 512 };

MultivariateT multivariate_t_make(const Kernels *kernels, size_t dimension, int df, Arena *arena) {
    return (MultivariateT){.kernels = kernels,
                           .dimension = dimension,
                           .df = df,
                           .means = ARENA_NEW(arena, double, dimension),
                           .root = ARENA_NEW(arena, double, dimension *dimension),
                           .inverse = ARENA_NEW(arena, double, dimension *dimension)};
}

void multivariate_t_factor(MultivariateT *t) {
    size_t dimension = t->dimension;
    double half = (double)dimension / 2;
    t->log_peak = -half * log(2 * M_PI);
    if (t->df > 0)
        t->log_peak = gsl_sf_lngamma(t->df / 2.0 + half) - gsl_sf_lngamma(t->df / 2.0) - half * log(t->df * M_PI);
    for (size_t p = 0; p < dimension; p++) {
        double *row = t->root + p * dimension, *inverse = t->inverse + p * dimension;
        for (size_t q = 0; q < p; q++)
            row[q] = (row[q] - t->kernels->dot(q, row, t->root + q * dimension)) / t->root[q * dimension + q];
        row[p] = sqrt(fmax(row[p] - t->kernels->dot(p, row, row), 1e-14 * row[p] + 1e-30));
        t->log_peak -= log(row[p]);

        memset(inverse, 0, dimension * sizeof *inverse);
        inverse[p] = 1 / row[p];
        for (size_t q = 0; q < p; q++)
            t->kernels->accumulate(q + 1, t->inverse + q * dimension, -row[q] / row[p], inverse);
    }
}

void multivariate_t_copy(MultivariateT *t, const MultivariateT *from, double multiple) {
    size_t dimension = t->dimension;
    for (size_t p = 0; p < dimension; p++) {
        t->means[p] = from->means[p];
        for (size_t q = 0; q <= p; q++)
            t->root[p * dimension + q] =
                multiple * t->kernels->dot(q + 1, from->root + p * dimension, from->root + q * dimension);
    }
    multivariate_t_factor(t);
}

/* From the squared standard distances. */
static void finish_log_densities(const MultivariateT *t, size_t count, double *values) {
    if (t->df == 0) {
        t->kernels->scale_shift(count, values, -0.5, t->log_peak, values);
        return;
    }
    t->kernels->scale_shift(count, values, 1.0 / t->df, 1, values);
    t->kernels->log(count, values, values);
    t->kernels->scale_shift(count, values, -(t->df + (double)t->dimension) / 2, t->log_peak, values);
}

/* The first coordinates of a quasi-random point are those of a Kronecker sequence, shifted at random (Cranley and
 * Patterson, 1976). Each step was chosen in turn, for the least discrepancy of 32 to 1,024 points. */
static const uint32_t KRONECKER_STEPS[] = {0x9E3779B9, 0xD4A4521F, 0xBC0EFFA1, 0x7C7C95A3, 0xB64A49AB, 0x11D99CB5};

/* Random words for a stretch of points, one coordinate after another. */
typedef struct {
    Stream *stream;
    const uint32_t *shifts; /* NULL for independent points */
    size_t first, count, coordinate;
} WordSource;

static void next_words(WordSource *source, uint32_t *words) {
    size_t coordinate = source->coordinate++;
    if (!source->shifts || coordinate >= LENGTH(KRONECKER_STEPS)) {
        stream_fill(source->stream, source->count, words);
        return;
    }
    for (size_t i = 0; i < source->count; i++)
        words[i] = source->shifts[coordinate] + (uint32_t)(source->first + i) * KRONECKER_STEPS[coordinate];
}

/* Two coordinates, of which the second starts at source->count. */
static void draw_normals(const Kernels *kernels, WordSource *source, double *out) {
    uint32_t words[2 * STRETCH];
    next_words(source, words);
    next_words(source, words + source->count);
    kernels->random.normals(2 * source->count, words, out);
}

/* √(df / χ²). The logarithm of a uniform number gives two degrees of freedom, and each half of a word is one such. */
static void draw_scales(const MultivariateT *t, WordSource *source, double *scales) {
    const Kernels *kernels = t->kernels;
    size_t count = source->count;
    uint32_t words[STRETCH];
    double part[2 * STRETCH];
    /* Single precision can round a draw to 0. */
    for (size_t i = 0; i < count; i++)
        scales[i] = 1e-18;
    for (int left = t->df; left >= 2; left -= 4) {
        next_words(source, words);
        for (size_t i = 0; left >= 4 && i < count; i++) {
            uint32_t high = words[i] >> 16, low = words[i] & 0xFFFF;
            words[i] = high * low + (high + low) / 2;
        }
        kernels->random.log_uniforms(count, words, part);
        kernels->accumulate(count, part, -2, scales);
    }
    if (t->df % 2 == 1) {
        draw_normals(kernels, source, part);
        kernels->add_parabola(count, part, 0, 1, 0, scales);
    }
    for (size_t i = 0; i < count; i++)
        part[i] = t->df;
    kernels->divide(count, part, scales, scales);
    kernels->sqrt(count, scales, scales);
}

static void draw_stretch(const MultivariateT *t, WordSource *source, size_t count, double *points, size_t stride,
                         double *log_densities) {
    const Kernels *kernels = t->kernels;
    double scales[STRETCH], normals[2 * STRETCH];
    for (size_t p = 0; p < t->dimension; p++) {
        if (p % 2 == 0)
            draw_normals(kernels, source, normals);
        memcpy(points + p * stride, normals + p % 2 * source->count, count * sizeof *points);
    }
    if (t->df > 0) {
        draw_scales(t, source, scales);
        for (size_t p = 0; p < t->dimension; p++)
            kernels->multiply(count, points + p * stride, scales, points + p * stride);
    }
    if (log_densities) {
        memset(log_densities, 0, count * sizeof *log_densities);
        for (size_t p = 0; p < t->dimension; p++)
            kernels->add_parabola(count, points + p * stride, 0, 1, 0, log_densities);
        finish_log_densities(t, count, log_densities);
    }
    /* From the last coordinate back, since each needs the standard values of those before it. */
    for (size_t p = t->dimension; p-- > 0;) {
        const double *row = t->root + p * t->dimension;
        kernels->scale_shift(count, points + p * stride, row[p], t->means[p], points + p * stride);
        for (size_t q = 0; q < p; q++)
            kernels->accumulate(count, points + q * stride, row[q], points + p * stride);
    }
}

void multivariate_t_draw(const MultivariateT *t, Stream *stream, Sampling sampling, size_t count, double *points,
                         size_t stride, double *log_densities) {
    uint32_t shifts[LENGTH(KRONECKER_STEPS)];
    for (size_t k = 0; sampling == QUASI_RANDOM && k < LENGTH(shifts); k++)
        shifts[k] = (uint32_t)(0x1p32 * stream_uniform(stream));
    for (size_t start = 0; start < count; start += STRETCH) {
        size_t length = smaller(STRETCH, count - start), whole_vectors = (length + 7) / 8 * 8;
        WordSource source = {stream, sampling == QUASI_RANDOM ? shifts : NULL, start, whole_vectors, 0};
        draw_stretch(t, &source, length, points + start, stride, log_densities ? log_densities + start : NULL);
    }
}

void multivariate_t_log_densities(const MultivariateT *t, size_t count, const double *points, size_t stride,
                                  double *out) {
    const Kernels *kernels = t->kernels;
    double standard[STRETCH];
    for (size_t start = 0; start < count; start += STRETCH) {
        size_t length = smaller(STRETCH, count - start);
        for (size_t i = start; i < start + length; i++)
            out[i] = 0;
        for (size_t p = 0; p < t->dimension; p++) {
            const double *row = t->inverse + p * t->dimension;
            kernels->scale_shift(length, points + start, row[0], -kernels->dot(p + 1, row, t->means), standard);
            for (size_t q = 1; q <= p; q++)
                kernels->accumulate(length, points + q * stride + start, row[q], standard);
            kernels->add_parabola(length, standard, 0, 1, 0, out + start);
        }
        finish_log_densities(t, length, out + start);
    }
}
