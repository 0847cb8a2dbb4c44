/* What the conjugate posteriors tell the designs, which no result shows: bounds, draws and covariance factors. */
#include <gsl/gsl_errno.h>
#include <gsl/gsl_statistics.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "posterior/kinds.h"
#include "posterior/posterior.h"
#include "study/candidates.h"
#include "study/load.h"

/* Last, since it defines `fail` as a macro. */
#include <cmocka.h>

enum { CANDIDATES = 301, SITES = 3, DRAWS = 40000, MOST_RANK = 13 };

static const char study_text[] =
    "candidates: 301\n"
    "inputs: {x: 'uniform(-1, 1)'}\n"
    "models:\n"
    "  formula: {a: 'normal(1, 2)', b: 'normal(0, 3)', y: 'normal(a*exp(x) + b*x^2, 0.5 + x/4)'}\n"
    "  series:\n"
    "    nested: {basis: legendre(x), max_order: 12, order_prior: log_squared, coefficient_variance: 10,\n"
    "             noise_variance: 'inv_gamma(1, 0.025)'}\n"
    "conditions:\n"
    "  - {model: formula, inference: exact}\n"
    "  - {model: series}\n";

typedef struct {
    Study *study;
    Arena arena;
    Failure failure;
    Setup setup;
    Posterior *posterior;
    Stream stream;
} Fixture;

static void set_up(Fixture *fixture, size_t condition_number, double rate) {
    Error error = {0};
    SourceFile file = {"study.yaml", study_text, strlen(study_text)};
    *fixture = (Fixture){.study = study_from_files(&file, 1, &(StudyOptions){.truth_optional = true}, &error)};
    KernelLevel level = KERNEL_SCALAR;
    assert_string_equal(error.message, "");
    assert_true(kernel_level_available(&level, &error));
    const Condition *condition = &fixture->study->conditions[condition_number];
    fixture->setup = (Setup){kernels_for(level), condition, candidates_build(condition, &fixture->arena),
                             .failure = &fixture->failure};
    fixture->posterior = posterior_new(&fixture->setup, condition->model, rate, NULL);
    fixture->posterior->belief->reset(fixture->posterior, (StreamKey){1, 0});
    stream_open(&fixture->stream, (StreamKey){1, 0}, "test", NULL);
}

static void tear_down(Fixture *fixture) {
    assert_false(failed(&fixture->failure));
    fixture->posterior->belief->free(fixture->posterior);
    arena_free(&fixture->arena);
    study_free(fixture->study);
}

static void observe(Fixture *fixture, int count) {
    for (int i = 0; i < count; i++) {
        double x = 2 * stream_uniform(&fixture->stream) - 1, y = 0.5 * sin(3 * x) + stream_uniform(&fixture->stream);
        fixture->posterior->belief->observe(fixture->posterior, (Site){&x, NO_CANDIDATE}, y);
    }
}

static void bounds_hold(void **state) {
    (void)state;
    for (size_t condition = 0; condition < 2; condition++) {
        Fixture fixture;
        set_up(&fixture, condition, 0.7);
        Posterior *posterior = fixture.posterior;
        for (int round = 0; round < 12; observe(&fixture, ++round)) {
            double bounds[CANDIDATES];
            bool are_values = posterior->information->bounds(posterior, bounds);
            for (size_t c = 0; c < CANDIDATES; c += 5) {
                double value = posterior->information->at(posterior, setup_site(&fixture.setup, c).x);
                assert_true(are_values ? fabs(bounds[c] - value) < 1e-11 * value : bounds[c] >= value);
            }
        }
        tear_down(&fixture);
    }
}

static void assert_mean_near(const double *values, double expected) {
    assert_true(fabs(gsl_stats_mean(values, 1, DRAWS) - expected) <
                4.5 * gsl_stats_sd(values, 1, DRAWS) / sqrt(DRAWS) + 1e-9);
}

static void draws_have_the_stated_means_covariance_and_noise(void **state) {
    (void)state;
    const Points sites = {SITES, 1, (const double[]){-1, 0.1, 0.9}};
    for (size_t condition = 0; condition < 2; condition++) {
        Fixture fixture;
        set_up(&fixture, condition, 0.7);
        observe(&fixture, 25);
        Posterior *posterior = fixture.posterior;
        Arena *arena = &fixture.arena;
        int width = model_argument_width(posterior->model);
        Ensemble ensemble = {DRAWS, width, ARENA_NEW(arena, const Family *, DRAWS), ARENA_NEW(arena, int, DRAWS),
                             ARENA_NEW(arena, double, (size_t)width *DRAWS *SITES)};
        posterior->information->draw(posterior, &fixture.stream, &sites, 0, DRAWS, &ensemble);
        double means[SITES], noise[SITES], factor[SITES * MOST_RANK], *values = ARENA_NEW(arena, double, DRAWS);
        posterior->information->predictive_means(posterior, &sites, means);
        int rank = posterior->information->mean_factor(posterior, &sites, factor, noise);
        assert_true(rank <= model_rank_limit(posterior->model));

        for (size_t s = 0; s < SITES; s++) {
            for (size_t d = 0; d < DRAWS; d++)
                values[d] = ensemble_response(&ensemble, s, d).arguments[0];
            assert_mean_near(values, means[s]);
            for (size_t d = 0; d < DRAWS; d++)
                values[d] = pow(ensemble_response(&ensemble, s, d).arguments[1], 2);
            assert_mean_near(values, noise[s]);
            for (size_t t = 0; t <= s; t++) {
                for (size_t d = 0; d < DRAWS; d++)
                    values[d] = (ensemble_response(&ensemble, s, d).arguments[0] - means[s]) *
                                (ensemble_response(&ensemble, t, d).arguments[0] - means[t]);
                assert_mean_near(values, fixture.setup.kernels->dot(rank, factor + s * rank, factor + t * rank));
            }
        }
        tear_down(&fixture);
    }
}

int main(void) {
    gsl_set_error_handler_off();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_hold),
        cmocka_unit_test(draws_have_the_stated_means_covariance_and_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
