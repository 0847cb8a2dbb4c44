/* Every vector kernel against the plain one, at lengths around each vector width and each change of loop. */
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "kernels/kernels.h"

#include "language.h"

enum { ROOM = 5200 };
static const size_t lengths[] = {0,  1,  2,  3,  4,  5,   7,   8,   9,   15,   16,   17,   31,  32,
                                 33, 47, 63, 64, 65, 257, 511, 512, 513, 2047, 2049, 2081, 5003};
#define UNTOUCHED 12345.0F

typedef struct {
    const Kernels *kernels;
    size_t count;
    const double *a, *b, *c; /* either sign and up to 30; positive; from 0 to 1 */
    const float *p, *q;      /* from 0 to 1, with stretches of 0 */
    const float *z;          /* a, rounded */
    const uint32_t *words;
    Masses masses;
    double out[ROOM];
    float single[ROOM];
} Call;

typedef void Exercise(Call *call);

static void fill(Call *call, Arena *arena) {
    unsigned short state[3] = {1, 2, (unsigned short)call->count};
    /* Exactly as long as they say, for the sanitizer, and off any alignment. */
    size_t count = call->count, chunk_count = 0;
    double *a = ARENA_NEW(arena, double, count + 1) + 1, *b = ARENA_NEW(arena, double, count),
           *c = ARENA_NEW(arena, double, count);
    float *p = ARENA_NEW(arena, float, count + 1) + 1, *q = ARENA_NEW(arena, float, count),
          *z = ARENA_NEW(arena, float, count);
    uint32_t *words = ARENA_NEW(arena, uint32_t, count), *starts = ARENA_NEW(arena, uint32_t, count / CHUNK + 1);
    for (size_t i = 0; i < count; i++) {
        a[i] = 60 * pow(erand48(state) - 0.5, 3) * 4;
        b[i] = exp(6 * erand48(state) - 3);
        c[i] = i % 13 == 12 ? (double)(i % 2) : erand48(state);
        p[i] = i / 40 % 3 == 2 ? 0 : (float)pow(erand48(state), 6);
        q[i] = (float)erand48(state);
        z[i] = (float)a[i];
        words[i] = i == 2 ? 0 : i == 3 ? UINT32_MAX : (uint32_t)(erand48(state) * 0x1p32);
        if (i % CHUNK == 0 && i / CHUNK % 7 != 3)
            starts[chunk_count++] = (uint32_t)i;
    }
    *call = (Call){call->kernels, count, a, b, c, p, q, z, words, {count, q, {starts, chunk_count}}, {0}, {0}};
    for (size_t i = 0; i < ROOM; i++)
        call->out[i] = call->single[i] = i < count ? 0.25F : UNTOUCHED;
}

static void assert_same(const char *name, size_t count, size_t i, double got, double expected, double relative,
                        double absolute) {
    if (got != expected && !(isnan(got) && isnan(expected)) &&
        !(fabs(got - expected) <= absolute + relative * fabs(expected)))
        fail_msg("%s, value %zu of %zu: %.17g, not %.17g", name, i, count, got, expected);
}

static void compare(const char *name, Exercise *exercise, double relative, double absolute) {
    KernelLevel best = KERNEL_SCALAR;
    Error error;
    assert_true(kernel_level_available(&best, &error));
    if (best == KERNEL_SCALAR)
        skip();
    Arena arena = {0};
    Call *plain = ARENA_NEW(&arena, Call, 1), *vector = ARENA_NEW(&arena, Call, 1);
    for (KernelLevel level = KERNEL_SCALAR + 1; level <= best; level++) {
        for (size_t l = 0; l < LENGTH(lengths); l++) {
            plain->kernels = kernels_for(KERNEL_SCALAR);
            vector->kernels = kernels_for(level);
            plain->count = vector->count = lengths[l];
            fill(plain, &arena);
            fill(vector, &arena);
            exercise(plain);
            exercise(vector);
            for (size_t i = 0; i < ROOM; i++) {
                assert_same(name, lengths[l], i, vector->out[i], plain->out[i], relative, absolute);
                assert_same(name, lengths[l], i, vector->single[i], plain->single[i], relative, absolute);
            }
        }
    }
    arena_free(&arena);
}

static void keep(Call *call, double first, double second, double third) {
    memcpy(call->out, (double[]){first, second, third}, 3 * sizeof(double));
}

static void keep_sums(Call *call, Sums sums) {
    keep(call, sums.values, sums.squares, 0);
}

static void find_range(Call *call, bool with_nan) {
    memcpy(call->out, call->a, call->count * sizeof(double));
    if (with_nan && call->count > 0)
        call->out[call->count - 1] = NAN;
    Range range = call->kernels->range(call->count, call->out);
    keep(call, range.least, range.greatest, 0);
}

static void find_single_range(Call *call, bool with_nan) {
    memcpy(call->single, call->z, call->count * sizeof(float));
    if (with_nan && call->count > 0)
        call->single[call->count / 2] = NAN;
    Range range = call->kernels->range_single(call->count, call->single);
    keep(call, range.least, range.greatest, 0);
}

static void sum_bits(Call *call) {
    uint64_t weights[ROOM];
    for (size_t i = 0; i < call->count; i++) {
        weights[i] = (uint64_t)call->words[i] << 32 | call->words[call->count - 1 - i];
        call->out[i] = i % 5 == 4 ? copysign(NAN, call->a[i]) : call->c[i];
    }
    uint64_t sum = call->kernels->storage.checksum(call->count, weights, call->out, 1);
    keep(call, (double)(sum >> 32), (double)(sum & UINT32_MAX), 0);
}

static void sum_powers(Call *call, size_t trials) {
    for (size_t i = 0; i < call->count; i++)
        call->single[i] = 1 - call->q[i];
    call->kernels->weights.weighted_powers(call->masses, call->q, call->single, trials, call->out);
}

/* As shares of the mass, since their terms cancel. A single item's rounding grows with the degree. */
static void find_chebyshev_moments(Call *call, int count, size_t first, size_t second, size_t third) {
    ChebyshevAxes axes = {count, {first, second, third}, {call->p, call->q, call->p}, NEW(float, CHEBYSHEV_SCRATCH)};
    call->kernels->weights.chebyshev_moments(call->masses, &axes, call->out);
    deallocate(axes.scratch);
    for (size_t k = first * second * third; k-- > 0;)
        call->out[k] /= (call->out[0] + 1e-30) * (double)(k + 1);
}

static void keep_chunks(Chunks chunks, double *out) {
    out[0] = (double)chunks.count;
    for (size_t g = 0; g < chunks.count; g++)
        out[g + 1] = chunks.starts[g];
}

static void weigh(Call *call, bool keep_logs) {
    uint32_t live[ROOM / CHUNK], core[ROOM / CHUNK];
    double logs[ROOM];
    for (size_t i = 0; i < call->count; i++)
        logs[i] = call->p[i] == 0 ? -INFINITY : call->a[i];
    Weighing job = {call->count, logs,         call->c,   0.5,       30,     -40,   -15,
                    call->out,   call->single, {live, 0}, {core, 0}, {0, 0}, {0, 0}};
    call->kernels->weights.weigh(&job);
    if (keep_logs)
        return;
    memcpy(call->out, (double[]){job.sums.values, job.sums.squares, job.exponents.least, job.exponents.greatest},
           4 * sizeof(double));
    keep_chunks(job.live, call->out + 4);
    keep_chunks(job.core, call->out + ROOM / 2);
}

static void reweigh(Call *call) {
    uint32_t live[ROOM / CHUNK], core[ROOM / CHUNK];
    float deep[ROOM];
    memcpy(deep, call->q, call->count * sizeof(float));
    Reweighing job = {call->count, call->p, 2, 1e-9F, 0.5F, deep, call->single, {live, 0}, {core, 0}, {0, 0}, 0};
    call->kernels->weights.reweigh(&job);
    job.factors = call->q;
    call->kernels->weights.reweigh(&job);
    keep(call, job.sums.values, job.sums.squares, job.greatest);
    keep_chunks(job.live, call->out + 4);
    keep_chunks(job.core, call->out + ROOM / 2);
}

static void find_chunks(Call *call) {
    uint32_t starts[ROOM / CHUNK];
    Chunks chunks = {starts, 0};
    call->kernels->weights.find_chunks(call->count, call->z, -1, 20, &chunks);
    keep_chunks(chunks, call->out);
}

static void sum_pairs(Call *call, bool greatest) {
    ChunkPairs pairs[ROOM / CHUNK];
    int16_t levels[ROOM] = {0};
    float ones[ROOM];
    for (size_t i = 0; i < ROOM; i++) {
        uint32_t word = i < call->count && !greatest ? call->words[i] : UINT32_MAX;
        pairs[i / CHUNK].chance[i % CHUNK] = (int16_t)(word >> 17);
        pairs[i / CHUNK].entropy[i % CHUNK] = (int16_t)(word & INT16_MAX);
        ones[i] = 1;
    }
    Masses masses = {call->count, greatest ? ones : call->q, call->masses.chunks};
    double total = call->kernels->weights.weight_levels(masses, MOST_WEIGHT_LEVEL, levels);
    BinarySums sums = call->kernels->weights.weighted_pairs(masses.chunks, levels, pairs);
    keep(call, sums.chance, sums.entropy, total);
    for (size_t i = 0; i < ROOM; i++)
        call->single[i] = levels[i];
}

static void sum_band(Call *call) {
    Moments sums = call->kernels->weights.band_moments(smaller(call->count, 513), call->p, call->q, 0.3F, 0.6F, 0.2F);
    keep(call, sums.zeroth, sums.first, sums.second);
}

static void map_extremes(Call *call, Unary *kernel) {
    static const double extremes[] = {NAN, INFINITY, -INFINITY, 0, -1, 1e-300, -1e-17, 700, -700, 1e300, -1e300};
    for (size_t i = 0; i < call->count; i++)
        call->out[i] = extremes[i % LENGTH(extremes)];
    kernel(call->count, call->out, call->out);
}

static double operand_value(const Call *call, int operand, size_t i) {
    static const double extremes[] = {NAN, INFINITY, -INFINITY, 0,    -1,     1,     2,    1e-30, -1e-17,
                                      80,  -80,      100,       -100, 1e-310, 709.5, -750, 1e30};
    size_t count = LENGTH(extremes);
    if (call->count > 2000 && i < count * count)
        return extremes[operand == 1 ? i / count : i % count];
    return (const double *[]){call->a, call->b, call->c}[(i / 3 + (size_t)operand) % 3][i];
}

static Elementwise operation_in_test;

/* The scales and shifts round nothing, so both levels see the same numbers. */
static void operate(Call *call, bool single) {
    static double doubles[3][ROOM];
    static float singles[3][ROOM];
    Operand operands[3];
    for (int k = 0; k < 3; k++) {
        bool exponent = operation_in_test == EACH_WHOLE_POWER && k == 1;
        for (size_t i = 0; i < call->count; i++) {
            double value = exponent ? 2 : operand_value(call, k, i);
            bool far_angle =
                single && (operation_in_test == EACH_SIN || operation_in_test == EACH_COS) && fabs(value) > 100;
            singles[k][i] = (float)(doubles[k][i] = far_angle ? 1 : value);
        }
        operands[k] = (Operand){single ? (void *)singles[k] : doubles[k], exponent ? 2 : 1, exponent ? 1 : -0.0};
    }
    if (single)
        call->kernels->singles[operation_in_test](call->count, operands, call->single);
    else
        call->kernels->doubles[operation_in_test](call->count, operands, call->out);
}

static void operate_on_doubles(Call *call) {
    operate(call, false);
}

static void operate_on_singles(Call *call) {
    operate(call, true);
}

/* The error allowed, in units of the last place. Where it is great, the rounding of an argument does as much. */
static double units_lost(Elementwise operation) {
    if (operation == EACH_PHI || operation == EACH_LOG_PHI)
        return 1000;
    return operation == EACH_POWER ? 200 : 4;
}

static void test_every_operation(void **state) {
    (void)state;
    for (operation_in_test = 0; operation_in_test < EACH_COUNT; operation_in_test++) {
        char name[32];
        (void)snprintf(name, sizeof name, "operation %d", operation_in_test);
        bool cancels =
            operation_in_test == EACH_MULTIPLY_ADD || operation_in_test == EACH_SIN || operation_in_test == EACH_COS;
        double units = units_lost(operation_in_test);
        compare(name, operate_on_doubles, units * DBL_EPSILON, cancels ? 100 * DBL_EPSILON : 2 * DBL_MIN);
        compare(name, operate_on_singles, units * FLT_EPSILON, cancels ? 100 * FLT_EPSILON : 2 * FLT_MIN);
    }
}

#define DOUBLE 2e-15
#define SINGLE 1e-6
/* Name, relative and absolute tolerance, and a call. The absolute one covers terms that cancel. */
/* clang-format off */
#define CASES(X) \
    X(exp, DOUBLE, 0, k->exp(n, c->a, c->out)) \
    X(log, DOUBLE, 0, k->log(n, c->b, c->out)) \
    X(log1p, DOUBLE, 0, k->log1p(n, c->b, c->out)) \
    X(sqrt, 0, 0, k->sqrt(n, c->b, c->out)) \
    X(cos, DOUBLE, 0, k->cos(n, c->a, c->out)) \
    X(logistic, DOUBLE, 0, k->logistic(n, c->a, c->out)) \
    X(log_phi, 1e-12, 1e-15, k->log_phi(n, c->a, c->out)) \
    X(extreme_exp, DOUBLE, 0, map_extremes(c, k->exp)) \
    X(extreme_log, DOUBLE, 0, map_extremes(c, k->log)) \
    X(extreme_log1p, DOUBLE, 0, map_extremes(c, k->log1p)) \
    X(extreme_logistic, DOUBLE, 0, map_extremes(c, k->logistic)) \
    X(add, 0, 0, k->add(n, c->a, c->b, c->out)) \
    X(subtract, 0, 0, k->subtract(n, c->a, c->b, c->out)) \
    X(multiply, 0, 0, k->multiply(n, c->a, c->b, c->out)) \
    X(divide, 0, 0, k->divide(n, c->a, c->b, c->out)) \
    X(multiply_add, DOUBLE, DOUBLE, k->multiply_add(n, c->a, c->b, c->c, c->out)) \
    X(scale_shift, DOUBLE, DOUBLE, k->scale_shift(n, c->a, 0.3, 1, c->out)) \
    X(scale_add, DOUBLE, DOUBLE, k->scale_add(n, c->a, 0.3, c->c, c->out)) \
    X(accumulate, DOUBLE, DOUBLE, k->accumulate(n, c->a, 0.3, c->out)) \
    X(parabola, DOUBLE, DOUBLE, k->parabola(n, c->a, 2, -0.3, 1, c->out)) \
    X(add_parabola, DOUBLE, DOUBLE, k->add_parabola(n, c->a, 2, -0.3, 1, c->out)) \
    X(replace_where, 0, 0, c->single[0] = (float)k->replace_where(n, c->a, c->b, c->out)) \
    X(add_log_logistic, DOUBLE, 5 * 2e-7, k->likelihoods.add_log_logistic(n, c->a, 2, 3, c->out)) \
    X(product, 10 * DOUBLE, 0, k->product(n < 6 ? 0 : 2, 3, n / 3, c->c, c->b, false, c->out)) \
    X(added_product, 10 * DOUBLE, 0, k->product(n < 6 ? 0 : 2, 3, n / 3, c->c, c->b, true, c->out)) \
    X(column_dots, 10 * DOUBLE, 0, k->column_dots(3, n / 3, c->b, c->c, c->out)) \
    X(range, 0, 0, find_range(c, false)) \
    X(range_with_nan, 0, 0, find_range(c, true)) \
    X(dot, 10 * DOUBLE, 0, keep(c, k->dot(n, c->b, c->c), 0, 0)) \
    X(co_deviation, 10 * DOUBLE, 0, keep(c, k->co_deviation(n, c->c, c->a, -40, c->b, -1), 0, 0)) \
    X(weights, SINGLE, 0, weigh(c, true)) \
    X(weighing, SINGLE, FLT_MIN, weigh(c, false)) \
    X(find_chunks, 0, 0, find_chunks(c)) \
    X(weighted_sum, 10 * DOUBLE, 0, keep(c, k->weights.weighted_sum(c->masses, c->b), 0, 0)) \
    X(weighted_product, 10 * DOUBLE, 0, keep(c, k->weights.weighted_product(c->masses, c->a, -40, c->b, -1), 0, 0)) \
    X(mass_below, 10 * DOUBLE, 0, keep(c, k->weights.mass_below(c->masses, c->c, 0, 0.7), 0, 0)) \
    X(weighted_single, SINGLE, 0, keep(c, k->weights.weighted_single(c->masses, c->p), 0, 0)) \
    X(moments_single, SINGLE, 0, keep_sums(c, k->weights.moments_single(c->masses, c->p))) \
    X(weighted_pairs, SINGLE, 0, sum_pairs(c, false)) \
    X(greatest_weighted_pairs, SINGLE, 0, sum_pairs(c, true)) \
    X(band_moments, SINGLE, 0, sum_band(c)) \
    X(widen, 0, 0, k->widen(n, c->p, c->out)) \
    X(narrow, 0, 0, k->narrow(n, c->a, 3, c->single)) \
    X(exp_single, SINGLE, 0, k->rows.exp_single(n, c->a, 45, c->single)) \
    X(chance_single, SINGLE, 0, k->rows.chance_single(n, c->c, true, 0.9, c->single)) \
    X(logistic_single, SINGLE, 0, k->rows.logistic_single(n, c->z, -1, 0, 1, c->single)) \
    X(far_logistic_single, 4 * SINGLE, 0, k->rows.logistic_single(n, c->z, -1, 30, 0, c->single)) \
    X(add_logit_likelihood, SINGLE, SINGLE, k->likelihoods.add_logit_likelihood(n, c->z, 2, 3, -1, c->out)) \
    X(add_chance_likelihood, SINGLE, SINGLE, k->likelihoods.add_chance_likelihood(n, c->q, 2, 3, -1, c->out)) \
    X(add_yes_likelihood, SINGLE, SINGLE, k->likelihoods.add_chance_likelihood(n, c->q, 2, 0, -1, c->out)) \
    X(add_no_likelihood, SINGLE, SINGLE, k->likelihoods.add_chance_likelihood(n, c->q, 0, 3, -1, c->out)) \
    X(add_parabola_single, DOUBLE, DOUBLE, k->likelihoods.add_parabola_single(n, c->z, 2, -0.3, 1, c->out)) \
    X(range_single, 0, 0, find_single_range(c, false)) \
    X(range_single_with_nan, 0, 0, find_single_range(c, true)) \
    X(reweighing, SINGLE, 0, reweigh(c)) \
    X(chebyshev_moments_8, 0, SINGLE, find_chebyshev_moments(c, 1, 8, 1, 1)) \
    X(chebyshev_moments_most, 0, SINGLE, find_chebyshev_moments(c, 1, MOST_CHEBYSHEV_ORDER, 1, 1)) \
    X(chebyshev_moments_2_axes, 0, SINGLE, find_chebyshev_moments(c, 2, 4, MOST_CHEBYSHEV_ORDER, 1)) \
    X(chebyshev_moments_3_axes, 0, SINGLE, find_chebyshev_moments(c, 3, 4, 8, 16)) \
    X(weighted_powers_0, SINGLE, 0, sum_powers(c, 0)) \
    X(weighted_powers_5, SINGLE, 0, sum_powers(c, 5)) \
    X(weighted_powers_10, 2 * SINGLE, 0, sum_powers(c, 10)) \
    X(weighted_powers_most, 8 * SINGLE, 1e-45, sum_powers(c, MOST_TRIALS)) \
    X(add_entropy_single, SINGLE, 0, k->rows.add_entropy_single(n, c->p, c->single)) \
    X(binary_entropy_single, SINGLE, 0, k->rows.binary_entropy_single(n, c->p, 0.5F, c->single)) \
    X(dot_single, SINGLE, 0, keep(c, k->dot_single(n, c->p, c->q), 0, 0)) \
    X(checksum, 0, 0, sum_bits(c)) \
    X(normals, SINGLE, SINGLE, k->random.normals(n / 16 * 16, c->words, c->out)) \
    X(log_uniforms, SINGLE, 0, k->random.log_uniforms(n, c->words, c->out))
/* clang-format on */

#define DEFINE_TEST(name, relative, absolute, statement)                                                               \
    static void exercise_##name(Call *c) {                                                                             \
        const Kernels *k = c->kernels;                                                                                 \
        size_t n = c->count;                                                                                           \
        (void)k, (void)n, statement;                                                                                   \
    }                                                                                                                  \
    static void test_##name(void **state) {                                                                            \
        (void)state;                                                                                                   \
        compare(#name, exercise_##name, relative, absolute);                                                           \
    }
CASES(DEFINE_TEST)

#define LIST_TEST(name, relative, absolute, statement) cmocka_unit_test(test_##name),

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_operation), CASES(LIST_TEST)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
