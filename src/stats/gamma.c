#include "stats/gamma.h"

#include <gsl/gsl_sf_gamma.h>

#include "base/memory.h"

/* Stirling's series is used from here on. */
enum { SERIES_START = 8 };

static bool has_tabled_factorial(double n) {
    return n >= 0 && n <= GSL_SF_FACT_NMAX && n == (unsigned)n;
}

double log_factorial(double n) {
    return has_tabled_factorial(n) ? gsl_sf_lnfact((unsigned)n) : log_gamma(n + 1);
}

double log_choose(double n, double k) {
    if (k > n)
        return -INFINITY;
    if (has_tabled_factorial(n) && has_tabled_factorial(k))
        return log(gsl_sf_fact((unsigned)n) / (gsl_sf_fact((unsigned)k) * gsl_sf_fact((unsigned)(n - k))));
    return log_gamma(n + 1) - log_gamma(k + 1) - log_gamma(n - k + 1);
}

static inline double stirling_series(double x) {
    double inverse = 1 / x, v = inverse * inverse;
    return inverse * (1.0 / 12 - v * (1.0 / 360 - v * (1.0 / 1260 - v * (1.0 / 1680 - v * (1.0 / 1188)))));
}

double stirling_error(double x) {
    return x >= SERIES_START ? stirling_series(x) : log_gamma(x) - (x - 0.5) * log(x) + x - LOG_ROOT_TWO_PI;
}

/* Γ(x) = Γ(x + 8) / (x (x + 1) ... (x + 7)) takes any x to where the series holds. */
void stirling_errors(const Kernels *kernels, size_t count, const double *x, double *out) {
    enum { PIECE = 256 };
    for (size_t start = 0; start < count; start += PIECE, x += PIECE, out += PIECE) {
        size_t length = smaller(PIECE, count - start);
        if (kernels->range(length, x).least >= SERIES_START) {
            for (size_t i = 0; i < length; i++)
                out[i] = stirling_series(x[i]);
            continue;
        }
        double ratios[PIECE], products[PIECE];
        for (size_t i = 0; i < length; i++) {
            double inverse = 1 / (x[i] + SERIES_START);
            ratios[i] = SERIES_START / x[i];
            products[i] = 1;
            for (int k = 0; k < SERIES_START; k++)
                products[i] *= (x[i] + k) * inverse;
        }
        kernels->log1p(length, ratios, ratios);
        kernels->log(length, products, products);
        for (size_t i = 0; i < length; i++)
            out[i] = stirling_series(x[i] + SERIES_START) + (x[i] - 0.5) * ratios[i] - SERIES_START - products[i];
    }
}

double log_rising_excess(double a, double step) {
    return (a + step - 0.5) * log1p(step / a) - step + stirling_error(a + step) - stirling_error(a);
}

/* y log(y / mean) - (y - mean) */
static double half_deviance(double y, double mean) {
    double gap = y - mean;
    return y * (fabs(gap) < mean / 2 ? log1p(gap / mean) : log(y) - log(mean)) - gap;
}

double log_poisson(double y, double mean) {
    return y > 0 ? -half_deviance(y, mean) - stirling_error(y) - 0.5 * log(y) - LOG_ROOT_TWO_PI : -mean;
}

double log_binomial(double successes, double failures, double p, double q) {
    double n = successes + failures;
    if (n == 0)
        return 0;
    return log_poisson(successes, n * p) + log_poisson(failures, n * q) - log_poisson(n, n);
}
