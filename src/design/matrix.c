#include "design/matrix.h"

#include <string.h>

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

void matrix_add_product(const Kernels *kernels, double scale, const Matrix *a, const Matrix *b, Matrix *out) {
    for (size_t i = 0; i < a->rows; i++)
        for (size_t k = 0; k < a->columns; k++)
            kernels->accumulate(b->columns, matrix_row(b, k), scale * matrix_row(a, i)[k], matrix_row(out, i));
}

void matrix_product(const Kernels *kernels, const Matrix *a, const Matrix *b, Matrix *out) {
    matrix_zero(out, a->rows, b->columns);
    matrix_add_product(kernels, 1, a, b, out);
}

void matrix_row_products(const Kernels *kernels, const Matrix *a, const Matrix *b, Matrix *out) {
    *out = (Matrix){a->rows, b->rows, out->values};
    for (size_t i = 0; i < a->rows; i++)
        for (size_t j = 0; j < b->rows; j++)
            matrix_row(out, i)[j] =
                a == b && j < i ? matrix_row(out, j)[i] : kernels->dot(a->columns, matrix_row(a, i), matrix_row(b, j));
}

void matrix_scale_columns(const Kernels *kernels, const Matrix *a, const double *scales, Matrix *out) {
    *out = (Matrix){a->rows, a->columns, out->values};
    for (size_t i = 0; i < a->rows; i++)
        kernels->multiply(a->columns, matrix_row(a, i), scales, matrix_row(out, i));
}

void matrix_column_products(const Kernels *kernels, const Matrix *a, const Matrix *b, double *out) {
    memset(out, 0, a->columns * sizeof(double));
    for (size_t i = 0; i < a->rows; i++)
        kernels->multiply_add(a->columns, matrix_row(a, i), matrix_row(b, i), out, out);
}
