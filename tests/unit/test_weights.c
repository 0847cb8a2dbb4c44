/* Log weights, what is derived from them, and resampling. */
#include "posterior/sample/weights.h"
#include "stats/stream.h"

#include "language.h"

enum { COUNT = 1003 };

static Weights make_weights(Arena *arena) {
    KernelLevel level = KERNEL_SCALAR;
    Error error;
    assert_true(kernel_level_available(&level, &error));
    Weights weights = weights_make(COUNT, kernels_for(level), arena);
    weights_make_equal(&weights);
    return weights;
}

static void bring_in(Weights *weights, const double *gains) {
    weights_try(weights, gains, weights->kernels->range(COUNT, gains).greatest, 1);
    weights_keep(weights);
}

static void test_a_negligible_weight_comes_back(void **state) {
    (void)state;
    Arena arena = {0};
    Weights weights = make_weights(&arena);
    double gains[COUNT], positions[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        positions[i] = (double)i;
        gains[i] = -1000.0 * (double)i;
    }
    bring_in(&weights, gains);
    assert_int_equal(weights.live.count, 1);
    assert_near(weights_mean(&weights, positions), 0, 0);
    weights.kernels->scale_shift(COUNT, gains, -1, 0, gains);
    bring_in(&weights, gains);
    assert_near(weights_mean(&weights, positions), (COUNT - 1) / 2.0, 1e-14);
    assert_near(weights.log_total, log(COUNT), 1e-14);
    arena_free(&arena);
}

static void test_derived_values_follow_the_logarithms(void **state) {
    (void)state;
    Arena arena = {0};
    Weights weights = make_weights(&arena);
    Stream stream;
    stream_open(&stream, (StreamKey){1, 0}, "weights", NULL);
    double gains[COUNT], logs[COUNT] = {0};
    for (int step = 0; step < 200; step++) {
        double peak = -INFINITY, total = 0, squares = 0, covered = 0, centre = COUNT * stream_uniform(&stream);
        for (size_t i = 0; i < COUNT; i++) {
            gains[i] = 50 - pow(((double)i - centre) / 100, 2) + stream_uniform(&stream);
            peak = fmax(peak, logs[i] += gains[i]);
        }
        bring_in(&weights, gains);
        for (size_t i = 0; i < COUNT; i++) {
            total += exp(logs[i] - peak);
            squares += exp(2 * (logs[i] - peak));
        }
        Runs live = weights_live(&weights);
        for (const Run *run = live.runs; run < live.runs + live.count; run++)
            for (size_t i = run->start; i < run->start + run->count; i++)
                covered += exp(logs[i] - peak);
        assert_near(exp(weights.log_total - peak), total, 1e-6);
        assert_near(weights.effective, total * total / squares, 2e-6);
        assert_true(1 - covered / total <= weights.dropped + 1e-15 && weights.dropped <= 1e-7);
    }
    arena_free(&arena);
}

/* A total that is a little too large makes the running sum end short of the last mark. */
static void test_resampling_is_fair_and_stays_among_weighted_items(void **state) {
    (void)state;
    static const double uniforms[] = {0x1p-53, 0.37, 1 - 0x1p-53}, total_errors[] = {1, 1 + 1e-7, 1 - 1e-7};
    Arena arena = {0};
    Weights weights = make_weights(&arena);
    double gains[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        gains[i] = i < 5 || i > COUNT - 5 || i % 3 == 0 ? -INFINITY : sin((double)i) * 3;
    bring_in(&weights, gains);
    double total = weights.total;
    for (size_t trial = 0; trial < LENGTH(uniforms) * LENGTH(total_errors); trial++) {
        uint32_t chosen[COUNT], copies[COUNT] = {0};
        weights.total = total * total_errors[trial / LENGTH(uniforms)];
        weights_resample(&weights, uniforms[trial % LENGTH(uniforms)], COUNT, chosen);
        for (size_t k = 0; k < COUNT; k++) {
            assert_true(chosen[k] < COUNT && weights.values[chosen[k]] > 0);
            copies[chosen[k]]++;
        }
        for (size_t i = 0; i < COUNT; i++)
            assert_true(fabs(copies[i] - COUNT * weights.values[i] / total) < 1.001);
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_negligible_weight_comes_back),
        cmocka_unit_test(test_derived_values_follow_the_logarithms),
        cmocka_unit_test(test_resampling_is_fair_and_stays_among_weighted_items),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
