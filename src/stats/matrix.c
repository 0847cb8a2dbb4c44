#include "stats/matrix.h"

#include <gsl/gsl_eigen.h>
#include <gsl/gsl_linalg.h>
#include <math.h>
#include <string.h>

/* Below this length, calling a kernel costs more than it saves. */
enum { SHORT_ROW = 8 };

void matrix_zero(Matrix *matrix, size_t rows, size_t columns) {
    *matrix = (Matrix){rows, columns, matrix->values};
    memset(matrix->values, 0, rows * columns * sizeof(double));
}

void matrix_identity(Matrix *matrix, size_t size, double scale) {
    matrix_zero(matrix, size, size);
    for (size_t i = 0; i < size; i++)
        matrix_row(matrix, i)[i] = scale;
}

void matrix_column(const Matrix *a, size_t column, double *out) {
    for (size_t i = 0; i < a->rows; i++)
        out[i] = matrix_row(a, i)[column];
}

void matrix_transpose(const Matrix *a, Matrix *out) {
    *out = (Matrix){a->columns, a->rows, out->values};
    for (size_t j = 0; j < a->columns; j++)
        matrix_column(a, j, matrix_row(out, j));
}

bool matrix_finite(const Matrix *a) {
    for (size_t i = 0; i < a->rows * a->columns; i++)
        if (!isfinite(a->values[i]))
            return false;
    return true;
}

void matrix_scale(const Kernels *kernels, double scale, Matrix *a) {
    kernels->scale_shift(a->rows * a->columns, a->values, scale, 0, a->values);
}

void matrix_add_product(const Kernels *kernels, const Matrix *a, const Matrix *b, Matrix *out) {
    kernels->product(a->rows, a->columns, b->columns, a->values, b->values, true, out->values);
}

void matrix_product(const Kernels *kernels, const Matrix *a, const Matrix *b, Matrix *out) {
    *out = (Matrix){a->rows, b->columns, out->values};
    kernels->product(a->rows, a->columns, b->columns, a->values, b->values, false, out->values);
}

static double dot(const Kernels *kernels, size_t count, const double *a, const double *b) {
    if (count >= SHORT_ROW)
        return kernels->dot(count, a, b);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

void matrix_row_products(const Kernels *kernels, const Matrix *a, const Matrix *b, Matrix *out) {
    *out = (Matrix){a->rows, b->rows, out->values};
    for (size_t i = 0; i < a->rows; i++)
        for (size_t j = 0; j < b->rows; j++)
            matrix_row(out, i)[j] =
                a == b && j < i ? matrix_row(out, j)[i] : dot(kernels, a->columns, matrix_row(a, i), matrix_row(b, j));
}

void matrix_scale_columns(const Kernels *kernels, const Matrix *a, const double *scales, Matrix *out) {
    *out = (Matrix){a->rows, a->columns, out->values};
    for (size_t i = 0; i < a->rows; i++)
        kernels->multiply(a->columns, matrix_row(a, i), scales, matrix_row(out, i));
}

void matrix_column_products(const Kernels *kernels, const Matrix *a, const Matrix *b, double *out) {
    kernels->column_dots(a->rows, a->columns, a->values, b->values, out);
}

void matrix_row_squares(const Kernels *kernels, const Matrix *a, double *out) {
    for (size_t i = 0; i < a->rows; i++)
        out[i] = dot(kernels, a->columns, matrix_row(a, i), matrix_row(a, i));
}

static gsl_matrix view_of(const Matrix *a) {
    return gsl_matrix_view_array(a->values, a->rows, a->columns).matrix;
}

bool matrix_invert(Matrix *a) {
    gsl_matrix view = view_of(a);
    return gsl_linalg_cholesky_decomp1(&view) == GSL_SUCCESS && gsl_linalg_cholesky_invert(&view) == GSL_SUCCESS;
}

bool matrix_solve(Matrix *a, double *vector) {
    gsl_matrix view = view_of(a);
    gsl_vector solution = gsl_vector_view_array(vector, a->rows).vector;
    return gsl_linalg_cholesky_decomp1(&view) == GSL_SUCCESS &&
           gsl_linalg_cholesky_svx(&view, &solution) == GSL_SUCCESS;
}

void matrix_eigen(Matrix *a, double *values, Matrix *vectors) {
    size_t size = a->rows;
    *vectors = (Matrix){size, size, vectors->values};
    gsl_matrix view = view_of(a), columns = view_of(vectors);
    gsl_vector eigenvalues = gsl_vector_view_array(values, size).vector;
    double *room = NEW(double, 4 * size);
    gsl_eigen_symmv(&view, &eigenvalues, &columns,
                    &(gsl_eigen_symmv_workspace){size, room, room + size, room + 2 * size, room + 3 * size});
    deallocate(room);
}
