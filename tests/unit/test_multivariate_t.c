/* The draws of a multivariate t against its density, and both against their closed forms. */
#include "stats/multivariate_t.h"

#include <gsl/gsl_statistics_double.h>

#include "language.h"

enum { DRAWS = 100003 };

/* With the scale matrix ((4, 3), (3, 9)), whose determinant is 27, about (1, -2). */
static double squared_distance(double a, double b) {
    return (9 * (a - 1) * (a - 1) - 6 * (a - 1) * (b + 2) + 4 * (b + 2) * (b + 2)) / 27;
}

static void check_draws(const Kernels *kernels, int df, Sampling sampling) {
    Arena arena = {0};
    Stream stream;
    stream_open(&stream, (StreamKey){1, (uint64_t)df}, "test", NULL);
    MultivariateT t = multivariate_t_make(kernels, 2, df, &arena);
    t.means[0] = 1;
    t.means[1] = -2;
    t.root[0] = 4;
    t.root[2] = 3;
    t.root[3] = 9;
    multivariate_t_factor(&t);
    double *points = ARENA_NEW(&arena, double, (size_t)2 * DRAWS), *drawn = ARENA_NEW(&arena, double, DRAWS);
    double *evaluated = ARENA_NEW(&arena, double, DRAWS);
    multivariate_t_draw(&t, &stream, sampling, DRAWS, points, DRAWS, drawn);
    multivariate_t_log_densities(&t, DRAWS, points, DRAWS, evaluated);

    const double levels[] = {0.01, 0.5, 0.9, 0.999};
    double below[LENGTH(levels)] = {0};
    for (size_t i = 0; i < DRAWS; i++) {
        double squared = squared_distance(points[i], points[DRAWS + i]);
        double log_beyond = df == 0 ? -squared / 2 : -df / 2.0 * log1p(squared / df);
        double log_density = -log(2 * M_PI * sqrt(27)) + log_beyond * (df == 0 ? 1 : 1 + 2.0 / df);
        assert_true(fabs(drawn[i] - log_density) < 1e-5 && fabs(evaluated[i] - log_density) < 1e-5);
        for (size_t k = 0; k < LENGTH(levels); k++)
            below[k] += -expm1(log_beyond) < levels[k];
    }
    for (size_t k = 0; k < LENGTH(levels); k++)
        assert_true(fabs(below[k] / DRAWS - levels[k]) < 4 * sqrt(levels[k] * (1 - levels[k]) / DRAWS));
    arena_free(&arena);
}

static void draws_follow_the_density(void **state) {
    (void)state;
    KernelLevel best = KERNEL_SCALAR;
    Error error;
    assert_true(kernel_level_available(&best, &error));
    for (int df = 0; df <= 8; df++) {
        check_draws(kernels_for(df % 3 == 0 ? KERNEL_SCALAR : best), df, INDEPENDENT);
        check_draws(kernels_for(df % 3 == 1 ? KERNEL_SCALAR : best), df, QUASI_RANDOM);
    }
}

/* The mean of 256 independent standard normal numbers has a mean square of 1 / 256. */
static void quasi_random_means_are_far_more_exact(void **state) {
    (void)state;
    enum { AXES = 4, COUNT = 256, REPEATS = 100 };
    Arena arena = {0};
    Stream stream;
    stream_open(&stream, (StreamKey){1, 0}, "test", NULL);
    MultivariateT t = multivariate_t_make(kernels_for(KERNEL_SCALAR), AXES, NORMAL_DF, &arena);
    for (size_t p = 0; p < AXES; p++)
        t.root[p * AXES + p] = 1;
    multivariate_t_factor(&t);
    double points[AXES * COUNT], squares = 0;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        multivariate_t_draw(&t, &stream, QUASI_RANDOM, COUNT, points, COUNT, NULL);
        for (size_t p = 0; p < AXES; p++)
            squares += pow(gsl_stats_mean(points + p * COUNT, 1, COUNT), 2) / (AXES * REPEATS);
    }
    assert_true(squares < 0.1 / COUNT);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(draws_follow_the_density),
                                       cmocka_unit_test(quasi_random_means_are_far_more_exact)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
