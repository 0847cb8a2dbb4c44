#include "language.h"

#include <gsl/gsl_errno.h>

#include "base/memory.h"
#include "stats/distribution.h"
#include "stats/quantile.h"

static const double probabilities[] = {1e-16, 1e-9, 1e-3, 0.2, 0.5, 0.7, 0.999, 1 - 1e-9, 1 - 0x1p-53};

static double quantile(DistributionKind kind, double a, double b, double c, double p) {
    return distribution_transform(&(Distribution){kind, .arguments = {a, b, c}}, p);
}

static void quantiles_match_closed_forms(void **state) {
    (void)state;
    const double shapes[] = {0.1, 1, 7, 300, 2e5, 1e9};
    for (size_t i = 0; i < LENGTH(probabilities); i++) {
        double p = probabilities[i], q = 1 - p;
        assert_near(quantile(DISTRIBUTION_GAMMA, 1, 4, 0, p), -log1p(-p) / 4, 1e-12);
        assert_near(quantile(DISTRIBUTION_INV_GAMMA, 1, 3, 0, p), -3 / log(p), 1e-12);
        assert_near(quantile(DISTRIBUTION_BETA, 0.5, 0.5, 0, p), pow(sin(M_PI_2 * p), 2), 1e-12);
        assert_near(quantile(DISTRIBUTION_STUDENT_T, 2, 0, 3, p), 3 * (p - q) / sqrt(2 * p * q), 1e-12);
        if (p != 0.5)
            assert_near(quantile(DISTRIBUTION_STUDENT_T, 1, 0, 1, p), copysign(1 / tan(M_PI * fmin(p, q)), p - q),
                        1e-12);
        for (size_t k = 0; k < LENGTH(shapes); k++) {
            assert_near(quantile(DISTRIBUTION_BETA, shapes[k], 1, 0, p), pow(p, 1 / shapes[k]), 1e-10);
            assert_near(quantile(DISTRIBUTION_BETA, 1, shapes[k], 0, p), -expm1(log1p(-p) / shapes[k]), 1e-10);
        }
    }
}

/* A tail of gamma(n), as the Poisson probabilities on one side of n. */
static double gamma_tail(int n, double x, bool upper) {
    double sum = 0;
    for (int k = upper ? n - 1 : n, steps = 0; k >= 0 && steps < 20000; k += upper ? -1 : 1, steps++)
        sum += (double)expl(k * logl(x) - x - lgammal(k + 1));
    return sum;
}

static void gamma_quantiles_invert_poisson_sums(void **state) {
    (void)state;
    const int shapes[] = {2, 50, 3000, 90000, 2000000};
    for (size_t k = 0; k < LENGTH(shapes); k++) {
        for (size_t i = 0; i < LENGTH(probabilities); i++) {
            double p = probabilities[i], x = exp(gamma_log_quantile(shapes[k], p, 1 - p));
            assert_near(gamma_tail(shapes[k], x, p > 0.5), fmin(p, 1 - p), 1e-6);
        }
    }
}

static void extreme_shapes_rise_and_stay_inside_the_support(void **state) {
    (void)state;
    const double shapes[] = {1e-300, 1e-5, 0.01, 0.9, 9, 1e4, 3e5, 1e12, 1e300};
    const DistributionKind kinds[] = {DISTRIBUTION_BETA, DISTRIBUTION_GAMMA, DISTRIBUTION_INV_GAMMA,
                                      DISTRIBUTION_STUDENT_T};
    for (size_t n = 0; n < LENGTH(kinds) * LENGTH(shapes) * LENGTH(shapes); n++) {
        Distribution distribution = {kinds[n % 4],
                                     .arguments = {shapes[n / 4 % LENGTH(shapes)], shapes[n / 4 / LENGTH(shapes)], 1}};
        double lower = 0, upper = 0, previous = -INFINITY;
        distribution_support(&distribution, &lower, &upper);
        for (size_t i = 0; i < LENGTH(probabilities); i++) {
            double x = distribution_transform(&distribution, probabilities[i]);
            if (!(x > lower && x < upper && x >= previous))
                fail_msg("kind %d (%g, %g) at %g gives %g after %g", distribution.kind, distribution.arguments[0],
                         distribution.arguments[1], probabilities[i], x, previous);
            previous = x;
        }
    }
}

static const Distribution continuous[] = {
    {DISTRIBUTION_NORMAL, .arguments = {3, 2}},       {DISTRIBUTION_UNIFORM, .arguments = {-1, 5}},
    {DISTRIBUTION_LOGNORMAL, .arguments = {1, 0.5}},  {DISTRIBUTION_LOGUNIFORM, .arguments = {0.01, 10}},
    {DISTRIBUTION_BETA, .arguments = {0.7, 3}},       {DISTRIBUTION_GAMMA, .arguments = {0.6, 4}},
    {DISTRIBUTION_INV_GAMMA, .arguments = {3, 2}},    {DISTRIBUTION_EXPONENTIAL, .arguments = {5}},
    {DISTRIBUTION_STUDENT_T, .arguments = {3, 1, 2}},
};

static void draws_quantiles_and_probabilities_agree(void **state) {
    (void)state;
    enum { DRAWS = 20000 };
    gsl_rng *generator = gsl_rng_alloc(gsl_rng_mt19937);
    for (size_t i = 0; i < LENGTH(continuous); i++) {
        for (int tenths = 1; tenths < 10; tenths += 4) {
            double p = tenths / 10.0, x = distribution_transform(&continuous[i], p), below = 0;
            assert_near(distribution_below(&continuous[i], x), p, 1e-9);
            for (int k = 0; k < DRAWS; k++)
                below += distribution_draw(&continuous[i], generator) < x;
            assert_true(fabs(below / DRAWS - p) < 4.5 * sqrt(p * (1 - p) / DRAWS));
        }
    }
    gsl_rng_free(generator);
}

static void a_mixture_passes_on_the_rest_of_its_uniform(void **state) {
    (void)state;
    const Distribution parts[] = {{DISTRIBUTION_DISCRETE, .count = 2, .values = (double[]){9, -7}}, continuous[1]};
    Distribution mixture = {DISTRIBUTION_MIXTURE, .count = 2, .parts = parts, .weights = (double[]){0.25, 0.75}};
    assert_near(distribution_transform(&mixture, 0.1), 9, 0);
    assert_near(distribution_transform(&mixture, 0.2), -7, 0);
    assert_near(distribution_transform(&mixture, 0.625), 2, 1e-15);
    assert_near(distribution_transform(&mixture, 1 - 0x1p-53), 5, 1e-15);
    double lower = 0, upper = 0;
    distribution_support(&mixture, &lower, &upper);
    assert_true(lower == -7 && upper == 9);
}

int main(void) {
    gsl_set_error_handler_off();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiles_match_closed_forms),
        cmocka_unit_test(gamma_quantiles_invert_poisson_sums),
        cmocka_unit_test(extreme_shapes_rise_and_stay_inside_the_support),
        cmocka_unit_test(draws_quantiles_and_probabilities_agree),
        cmocka_unit_test(a_mixture_passes_on_the_rest_of_its_uniform),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
