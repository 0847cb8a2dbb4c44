/* Least squares on columns taken in order, so that one factorisation fits every leading set of them. A column that the
 * earlier ones already span gets a coefficient of 0, which a pivoted QR could not promise. */
#pragma once

#include "kernels/kernels.h"

/* Starts zeroed but for `kernels` and `columns`. */
typedef struct {
    const Kernels *kernels;
    int columns;
    size_t rows;
    double *basis;    /* the columns, end to end: as filled, then orthonormal */
    double *triangle; /* R, by columns */
    size_t capacity;
} Projection;

void projection_resize(Projection *projection, size_t rows);
void projection_set_row(Projection *projection, size_t row, const double *values, double scale);
/* What is left of a column counts as rounding if it is tiny beside the column's own length, or beside `unit`. */
void projection_factor(Projection *projection, double unit);
/* Turns `target` into its residual, and fills its loading on each orthonormal column. */
void projection_apply(const Projection *projection, double *target, double *loadings);
/* Turns the first `count` loadings into the coefficients of the first `count` columns. */
void projection_solve(const Projection *projection, int count, double *loadings);
void projection_free(Projection *projection);
