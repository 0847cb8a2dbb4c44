/* Products of small, wide matrices, on the vector kernels. GSL's own BLAS is scalar, and several times slower. */
#pragma once

#include "base/memory.h"
#include "kernels/kernels.h"

/* By rows, with no gaps. A function that fills a matrix also sets its shape: the caller provides the room. */
typedef struct {
    size_t rows, columns;
    double *values;
} Matrix;

static inline double *matrix_row(const Matrix *matrix, size_t row) {
    return matrix->values + row * matrix->columns;
}

static inline Matrix matrix_rows(const Matrix *matrix, size_t first, size_t count) {
    return (Matrix){count, matrix->columns, matrix_row(matrix, first)};
}

static inline Matrix matrix_make(Arena *arena, size_t rows, size_t columns) {
    return (Matrix){rows, columns, ARENA_NEW(arena, double, rows *columns)};
}

void matrix_zero(Matrix *matrix, size_t rows, size_t columns);
void matrix_identity(Matrix *matrix, size_t size, double scale);
void matrix_transpose(const Matrix *a, Matrix *out);
void matrix_column(const Matrix *a, size_t column, double *out);

bool matrix_finite(const Matrix *a);

void matrix_scale(const Kernels *kernels, double scale, Matrix *a);
/* out += a b */
void matrix_add_product(const Kernels *kernels, const Matrix *a, const Matrix *b, Matrix *out);
/* out = a b */
void matrix_product(const Kernels *kernels, const Matrix *a, const Matrix *b, Matrix *out);
/* out = a b' */
void matrix_row_products(const Kernels *kernels, const Matrix *a, const Matrix *b, Matrix *out);
/* out = a diag(scales). `out` may be `a`. */
void matrix_scale_columns(const Kernels *kernels, const Matrix *a, const double *scales, Matrix *out);
/* out = the diagonal of a' b */
void matrix_column_products(const Kernels *kernels, const Matrix *a, const Matrix *b, double *out);
/* out = the diagonal of a a' */
void matrix_row_squares(const Kernels *kernels, const Matrix *a, double *out);

/* These three are GSL's, for symmetric matrices. The first two read the lower triangle and overwrite the matrix, and
 * are false unless it is positive definite. */
bool matrix_invert(Matrix *a);
/* Turns `vector` from b into the solution of a x = b, and leaves the lower Cholesky factor in `a`. */
bool matrix_solve(Matrix *a, double *vector);
/* Overwrites the matrix, and fills a column of `vectors` for each of the values. */
void matrix_eigen(Matrix *a, double *values, Matrix *vectors);
