#include <math.h>

#include "posterior/nested/nested.h"

/* A formula such as (x - 0.4) / 0.3 can pass the end of its range by rounding alone. */
static const double ROUNDING = 1e-9;

static void legendre(double u, int max_order, double *basis) {
    double before = 0, current = 1;
    for (int k = 0; k <= max_order; k++) {
        basis[k] = current;
        double product = u * current, next = product + k / (k + 1.0) * (product - before);
        before = current;
        current = next;
    }
}

static void fourier(double u, int max_order, double *basis) {
    double turn_cosine = cos(M_PI * u), turn_sine = sin(M_PI * u), cosine = 1, sine = 0;
    basis[0] = 1;
    for (int k = 1; k <= max_order; k += 2) {
        double next_cosine = cosine * turn_cosine - sine * turn_sine;
        sine = sine * turn_cosine + cosine * turn_sine;
        basis[k] = cosine = next_cosine;
        if (k < max_order)
            basis[k + 1] = sine;
    }
}

bool nested_basis(const Nested *nested, const InputSpace *inputs, const double *x, double *scratch, double *basis,
                  Failure *failure) {
    graph_evaluate(&nested->graph, x, NULL, scratch);
    double u = scratch[nested->argument];
    if (fabs(u) <= 1 + ROUNDING) {
        (nested->basis == BASIS_LEGENDRE ? legendre : fourier)(u, nested->max_order, basis);
        return true;
    }
    Error where = {0};
    for (int i = 0; i < inputs->dimension; i++)
        error_append(&where, "%s%s = %g", i > 0 ? ", " : "", inputs->names[i], x[i]);
    return failure_raise(failure, STATUS_INVALID_MODEL, nested->basis_place,
                         "basis: the argument of %s() must lie between -1 and 1, but is %.10g at %s",
                         nested->basis == BASIS_LEGENDRE ? "legendre" : "fourier", isnan(u) ? NAN : u, where.message);
}
