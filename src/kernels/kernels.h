/* The hot loops, as one table of functions for each instruction set. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include <stddef.h>

/* Ordered: a processor that has one level has all below it. */
typedef enum { KERNEL_SCALAR, KERNEL_AVX2, KERNEL_LEVEL_COUNT } KernelLevel;

/* Any length and alignment will do. `out` may be one of the inputs. */
typedef void Unary(size_t count, const double *a, double *out);
typedef void Binary(size_t count, const double *a, const double *b, double *out);

typedef struct {
    const char *name;

    Unary *exp, *log, *log1p, *sqrt, *sin, *cos, *logistic;
    Binary *add, *subtract, *multiply, *divide, *power;
    /* out = a × b + c */
    void (*multiply_add)(size_t count, const double *a, const double *b, const double *c, double *out);
    /* out = scale × a + shift */
    void (*scale_shift)(size_t count, const double *a, double scale, double shift, double *out);
    /* sums += scale × a */
    void (*accumulate)(size_t count, const double *a, double scale, double *sums);
    double (*dot)(size_t count, const double *a, const double *b);
    double (*dot_single)(size_t count, const float *a, const float *b);
} Kernels;

/* The best level that this build and processor have, capped by ALBATROSS_KERNEL. Fails on a name it does not know. */
bool kernel_level_available(KernelLevel *level, Error *error);
const Kernels *kernels_for(KernelLevel level);
