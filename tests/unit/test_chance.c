/* Rewriting a chance must not change it, whatever the formula. */
#include "language.h"

#include <gsl/gsl_rng.h>

#include "formula/chance.h"

enum { PARAMETERS = 2, FORMULAS = 3000, POINTS = 20 };

static int random_leaf(Builder *builder, gsl_rng *random) {
    static const double constants[] = {1, 1, 0.5, 2, 0.3, 3};
    int kind = (int)gsl_rng_uniform_int(random, 3);
    if (kind == 0)
        return builder_constant(builder, constants[gsl_rng_uniform_int(random, LENGTH(constants))]);
    return builder_variable(builder, kind == 1 ? OP_INPUT : OP_PARAMETER, (int)gsl_rng_uniform_int(random, 2));
}

static int random_formula(Builder *builder, gsl_rng *random, int depth) {
    static const Operation sigmoids[] = {OP_PHI, OP_LOGISTIC, OP_EXP, OP_TANH, OP_NEGATE};
    static const Operation joints[] = {OP_ADD,      OP_ADD,    OP_SUBTRACT, OP_SUBTRACT, OP_MULTIPLY,
                                       OP_MULTIPLY, OP_DIVIDE, OP_POWER,    OP_MIN,      OP_MAX};
    unsigned long kind = depth == 0 ? gsl_rng_uniform_int(random, 2) : gsl_rng_uniform_int(random, 10);
    if (kind == 0)
        return random_leaf(builder, random);
    if (kind == 1)
        return builder_unary(builder, sigmoids[gsl_rng_uniform_int(random, LENGTH(sigmoids))],
                             random_leaf(builder, random));
    int a = random_formula(builder, random, depth - 1), b = random_formula(builder, random, depth - 1);
    if (kind == 2)
        return builder_apply(
            builder, OP_IF,
            builder_binary(builder, OP_LESS, builder_variable(builder, OP_INPUT, 0), builder_constant(builder, 0)), a,
            b);
    if (kind == 3)
        return builder_binary(builder, OP_DIVIDE, a, builder_binary(builder, OP_ADD, a, b));
    return builder_binary(builder, joints[gsl_rng_uniform_int(random, LENGTH(joints))], a, b);
}

/* Where nothing in it is so large, or so near a pole, that the written form is itself in doubt. */
static bool is_tame(const Graph *graph, int p, const double *values) {
    for (int n = 0; n <= p; n++)
        if (!(fabs(values[n]) < 100) ||
            (graph->nodes[n].operation == OP_DIVIDE && fabs(values[graph->nodes[n].operands[1]]) < 0.01))
            return false;
    return true;
}

static void random_formulas_keep_their_value(void **state) {
    (void)state;
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    const Range ranges[PARAMETERS] = {{0, 1}, {0, 1}};
    int inside = 0, outside = 0;
    for (int formula = 0; formula < FORMULAS; formula++) {
        Builder builder = {0};
        Arena arena = {0};
        int p = random_formula(&builder, random, 1 + formula % 4);
        int roots[] = {p, chance_complement(&builder, p), chance_log_odds(&builder, p, ranges, PARAMETERS)};
        bool rewritten = roots[2] >= 0;
        Graph graph = builder_extract(&builder, roots, rewritten ? 3 : 2, &arena);
        double *values = ARENA_NEW(&arena, double, graph.count);
        for (int point = 0; point < POINTS; point++) {
            double inputs[2], parameters[PARAMETERS];
            for (int k = 0; k < 2; k++) {
                inputs[k] = 6 * gsl_rng_uniform(random) - 3;
                parameters[k] = gsl_rng_uniform(random);
            }
            graph_evaluate(&graph, inputs, parameters, values);
            if (!is_tame(&graph, roots[0], values))
                continue;
            double chance = values[roots[0]], logit = rewritten ? values[roots[2]] : NAN;
            if (chance > 1e-6 && chance < 1 - 1e-6) {
                inside += rewritten;
                if (!(fabs(values[roots[1]] - (1 - chance)) < 1e-9) ||
                    (rewritten && !(fabs(1 / (1 + exp(-logit)) - chance) < 1e-9)))
                    fail_msg("formula %d: %g has the complement %g and the logit %g", formula, chance, values[roots[1]],
                             logit);
            } else if (rewritten && (chance < -1e-6 || chance > 1 + 1e-6)) {
                outside++;
                if (!isnan(logit))
                    fail_msg("formula %d: %g is no chance, but has the logit %g", formula, chance, logit);
            }
        }
        arena_free(&arena);
        builder_free(&builder);
    }
    assert_true(inside > FORMULAS && outside > FORMULAS);
    gsl_rng_free(random);
}

/* guess + (1 - guess - lapse) × logistic(x) */
static void a_lapse_rate_spares_the_rewriting(void **state) {
    (void)state;
    Builder builder = {0};
    int guess = builder_variable(&builder, OP_PARAMETER, 0), lapse = builder_variable(&builder, OP_PARAMETER, 1);
    int room = builder_binary(&builder, OP_SUBTRACT,
                              builder_binary(&builder, OP_SUBTRACT, builder_constant(&builder, 1), guess), lapse);
    int rise = builder_unary(&builder, OP_LOGISTIC, builder_variable(&builder, OP_INPUT, 0));
    int p = builder_binary(&builder, OP_ADD, guess, builder_binary(&builder, OP_MULTIPLY, room, rise));
    assert_true(chance_log_odds(&builder, p, (Range[]){{0.1, 0.5}, {1e-4, 0.1}}, 2) < 0);
    assert_true(chance_log_odds(&builder, p, (Range[]){{0.1, 0.5}, {0, 0.1}}, 2) >= 0);
    builder_free(&builder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_formulas_keep_their_value),
        cmocka_unit_test(a_lapse_rate_spares_the_rewriting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
