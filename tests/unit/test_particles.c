/* The parts of the particle sampler, on a posterior with two modes whose masses are known. */
#include "posterior/sample/particles/bridge.h"
#include "posterior/sample/particles/hill_valley.h"
#include "posterior/sample/particles/lattice.h"
#include "posterior/sample/particles/modes.h"
#include "posterior/sample/particles/moves.h"
#include "posterior/sample/particles/tempering.h"
#include "study/load.h"

#include "language.h"

enum { COUNT = 4000 };

/* With t ~ normal(1, 1), y = 2 puts a mode near t = 2 and another near t = -2, at x = 1. At x = 0 the second is absent.
 * The latent number is t - 1. */
static const char STUDY[] = "inputs: {x: 'choice(0, 1)'}\ndesign: random\n"
                            "models: {m: {t: 'normal(1, 1)', y: 'normal(if(x, abs(t), t), 0.1)'}}\n";
#define VARIANCE (0.01 / 1.01)
#define MAJOR (1 / 1.01)
#define MINOR (-3 / 1.01)
#define LOG_MAJOR_MASS (-0.5 / 1.01 - 0.5 * log(2 * M_PI * 1.01))
#define MINOR_ODDS exp(-4 / 1.01)

typedef struct {
    Study *study;
    Failure failure;
    Setup setup;
    Likelihood likelihood;
    double x;
    History history;
    Population particles;
    Weights weights;
    Stream stream;
    Arena arena;
} Fixture;

/* The particles start in the major mode alone. */
static int set_up(void **state) {
    Fixture *f = *state = NEW(Fixture, 1);
    Error error = {0};
    f->study = study_from_files(&(SourceFile){"study.yaml", STUDY, strlen(STUDY)}, 1, &(StudyOptions){0}, &error);
    assert_non_null(f->study);
    f->setup =
        (Setup){.kernels = kernels_for(KERNEL_SCALAR), .condition = f->study->conditions, .failure = &f->failure};
    f->likelihood = likelihood_make(&f->setup, f->study->conditions->model->process, COUNT, &f->arena);
    f->x = 1;
    f->history = (History){.pending_x = &f->x, .pending_y = 2, .pending_weight = 1};
    f->particles = population_make(&f->likelihood, COUNT, &f->arena);
    f->weights = weights_make(COUNT, f->setup.kernels, &f->arena);
    weights_make_equal(&f->weights);
    stream_open(&f->stream, (StreamKey){1, 0}, "test", NULL);
    MultivariateT major = multivariate_t_make(f->setup.kernels, 1, NORMAL_DF, &f->arena);
    major.means[0] = MAJOR;
    major.root[0] = VARIANCE;
    multivariate_t_factor(&major);
    multivariate_t_draw(&major, &f->stream, INDEPENDENT, COUNT, f->particles.latents, COUNT, NULL);
    population_evaluate(&f->particles, &f->history);
    return 0;
}

static int tear_down(void **state) {
    Fixture *f = *state;
    likelihood_free(&f->likelihood);
    arena_free(&f->arena);
    study_free(f->study);
    deallocate(f);
    return 0;
}

static void leave_one_mode(Fixture *f) {
    f->x = 0;
    population_evaluate(&f->particles, &f->history);
}

static Modes find_modes(Fixture *f) {
    Modes modes = modes_make(&f->likelihood, &f->arena);
    modes_search(&modes, mode_finder_new(&f->likelihood, &f->arena), &f->particles, &f->weights, &f->history,
                 &f->stream);
    return modes;
}

static double minor_share(const Fixture *f) {
    double sum = 0;
    for (size_t i = 0; i < COUNT; i++)
        sum += f->particles.latents[i] < -1 ? f->weights.values[i] : 0;
    return sum / f->weights.total;
}

static void a_stage_leaves_under_half_effective(void **state) {
    Fixture *f = *state;
    double gains[COUNT];
    f->setup.kernels->scale_shift(COUNT, f->particles.latents, 1e6, 0, gains);
    Range range = f->setup.kernels->range(COUNT, gains);
    double power = tempering_next_power(&f->weights, gains, range, 1);
    assert_in_range(f->weights.effective, 0.4 * COUNT, 0.5 * COUNT);
    /* Tilting a normal by s SDs leaves a share of exp(-s²) effective. */
    assert_near(power * 1e6 * sqrt(VARIANCE), sqrt(-log(0.45)), 0.15);
    assert_near(tempering_next_power(&f->weights, gains, range, power / 2), power / 2, 0);
}

static void a_mixture_draws_from_its_own_density(void **state) {
    Fixture *f = *state;
    Modes modes = find_modes(f);
    TMixture mixture = t_mixture_make(&f->likelihood, MOST_PARTS, &f->arena);
    t_mixture_fit(&mixture, &f->particles, &f->weights);
    modes_mix_for_draws(&modes, &mixture);
    double log_densities[COUNT], mass = 0;
    t_mixture_draw(&mixture, &f->stream, INDEPENDENT, COUNT, f->particles.latents, log_densities);
    population_evaluate(&f->particles, &f->history);
    for (size_t i = 0; i < COUNT; i++)
        mass += exp(f->particles.log_posteriors[i] - log_densities[i]) / COUNT;
    assert_near(mass, exp(LOG_MAJOR_MASS) * (1 + MINOR_ODDS), 0.03);
}

static void each_hill_has_one_top(void **state) {
    Fixture *f = *state;
    const double latents[] = {-5, -3.1, -2, 0, 0.9, 1.5, 30}, scale = 1;
    Population points = population_make(&f->likelihood, LENGTH(latents), &f->arena);
    Segments segments = segments_make(&f->likelihood, 0, &f->arena);
    size_t tops[MOST_CLUSTERED];
    memcpy(points.latents, latents, sizeof latents);
    population_evaluate(&points, &f->history);
    assert_int_equal(find_hilltops(&segments, &points, &scale, &f->history, 2, tops), 2);
    assert_int_equal(tops[0], 4);
    assert_int_equal(tops[1], 1);
    f->x = 0;
    population_evaluate(&points, &f->history);
    assert_int_equal(find_hilltops(&segments, &points, &scale, &f->history, 0, tops), 1);
}

static void a_search_finds_the_mode_that_no_particle_holds(void **state) {
    Fixture *f = *state;
    Modes modes = find_modes(f);
    assert_int_equal(modes.count, 2);
    for (const Mode *mode = modes.list; mode < modes.list + 2; mode++) {
        bool minor = mode->summit[0] < -1;
        /* Four standard errors of ENOUGH_EFFECTIVE draws. */
        assert_true(fabs(mode->shape.means[0] - (minor ? MINOR : MAJOR)) < 0.8 * sqrt(VARIANCE));
        assert_true(fabs(mode->log_mass - LOG_MAJOR_MASS - (minor ? log(MINOR_ODDS) : 0)) < 0.8);
    }
    assert_true(modes.list[0].summit[0] * modes.list[1].summit[0] < 0);
}

static void a_mode_that_has_vanished_is_forgotten(void **state) {
    Fixture *f = *state;
    Modes modes = find_modes(f);
    leave_one_mode(f);
    modes_search(&modes, mode_finder_new(&f->likelihood, &f->arena), &f->particles, &f->weights, &f->history,
                 &f->stream);
    assert_int_equal(modes.count, 0);
    assert_int_equal(find_modes(f).count, 0);
}

/* At x = 0, y = 2 leaves every point as far behind as it was or further. y = -2 brings those near t = 0 level. */
static void a_search_is_due_when_a_point_catches_up(void **state) {
    Fixture *f = *state;
    leave_one_mode(f);
    f->history.settled = 10;
    Modes modes = find_modes(f);
    modes_reweight(&modes, &f->x, 2, 1);
    assert_false(modes_search_is_due(&modes, &f->history));
    assert_true(modes_search_is_due(&modes, &(History){.settled = 20}));
    modes_reweight(&modes, &f->x, -2, 2);
    assert_true(modes_search_is_due(&modes, &f->history));
}

/* The ends and the two first probes of this segment rise, and only a later probe shows the valley at t = 0. */
static void a_valley_shows_wherever_it_lies_on_a_segment(void **state) {
    Fixture *f = *state;
    Segments segments = segments_make(&f->likelihood, 0, &f->arena);
    for (size_t probes = 2; probes <= MOST_PROBES; probes += 2) {
        segments_begin(&segments, 1, probes);
        segments_lay(&segments, 0, 0, -8, MAJOR);
        segments_probe(&segments, &f->history);
        assert_int_equal(segment_has_valley(&segments, 0, -1300, 0, 2), probes == MOST_PROBES);
    }
}

static void moves_spread_copies_out_and_keep_the_distribution(void **state) {
    Fixture *f = *state;
    leave_one_mode(f);
    double gains[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        gains[i] = i % 8 == 0 ? 0 : -INFINITY;
    weights_try(&f->weights, gains, 0, 1);
    Stationary stationary = {.history = &f->history, .power = 1};
    Mover *mover = mover_new(&f->likelihood, COUNT, &f->arena);
    assert_true(resample_move(&f->particles, &f->weights, stationary, mover, &f->stream) <= 0.1);
    const double *latents = f->particles.latents;
    size_t copies = 0;
    for (size_t i = 1; i < COUNT; i++)
        copies += latents[i] == latents[i - 1];
    assert_true(copies < COUNT / 10);
    assert_true(fabs(weights_mean(&f->weights, latents) - MAJOR) < 4 * sqrt(VARIANCE / COUNT));
    assert_near(weights_covariance(&f->weights, latents, MAJOR, latents, MAJOR), VARIANCE, 4 * sqrt(2.0 / COUNT));
}

static void jumps_and_draws_give_a_missing_mode_its_mass(void **state) {
    Fixture *f = *state;
    Modes modes = find_modes(f);
    TMixture mixture = t_mixture_make(&f->likelihood, MOST_PARTS, &f->arena);
    t_mixture_fit(&mixture, &f->particles, &f->weights);
    modes_mix_for_jumps(&modes, &mixture);
    Stationary stationary = {.history = &f->history, .power = 1, .modes = &mixture};
    resample_move(&f->particles, &f->weights, stationary, mover_new(&f->likelihood, COUNT, &f->arena), &f->stream);
    double share = MINOR_ODDS / (1 + MINOR_ODDS), logs[COUNT];
    assert_near(minor_share(f), share, 4 / sqrt(share * COUNT));

    modes_mix_for_draws(&modes, &mixture);
    BridgeEstimate estimate = bridge_pool(bridge_new(&f->likelihood, COUNT, &f->arena), &mixture, &f->particles,
                                          &f->history, &f->stream, logs);
    assert_true(fabs(estimate.log_evidence - LOG_MAJOR_MASS - log1p(MINOR_ODDS)) < 2 * estimate.error);
    assert_true(estimate.error < 0.05 && minor_share(f) > 3 * share);
    weights_try(&f->weights, logs, 0, 1);
    assert_near(minor_share(f), share, 0.15);
}

static void a_lattice_is_far_more_exact_than_random_particles(void **state) {
    Fixture *f = *state;
    leave_one_mode(f);
    double logs[COUNT];
    Lattice *lattice = lattice_new(&f->likelihood, COUNT, &f->arena);
    assert_near(lattice_replace(lattice, &f->particles, &f->weights, &f->history, logs), LOG_MAJOR_MASS, 1e-4);
    weights_try(&f->weights, logs, 0, 1);
    assert_true(fabs(weights_mean(&f->weights, f->particles.latents) - MAJOR) < 0.1 * sqrt(VARIANCE / COUNT));
}

#define WITH_FIXTURE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(a_stage_leaves_under_half_effective),
        WITH_FIXTURE(a_mixture_draws_from_its_own_density),
        WITH_FIXTURE(each_hill_has_one_top),
        WITH_FIXTURE(a_search_finds_the_mode_that_no_particle_holds),
        WITH_FIXTURE(a_mode_that_has_vanished_is_forgotten),
        WITH_FIXTURE(a_search_is_due_when_a_point_catches_up),
        WITH_FIXTURE(a_valley_shows_wherever_it_lies_on_a_segment),
        WITH_FIXTURE(moves_spread_copies_out_and_keep_the_distribution),
        WITH_FIXTURE(jumps_and_draws_give_a_missing_mode_its_mass),
        WITH_FIXTURE(a_lattice_is_far_more_exact_than_random_particles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
