/* One contract for every family: each member of its descriptor agrees with its log density. */
#include "language.h"

#include <gsl/gsl_errno.h>
#include <stdlib.h>

#include "base/text.h"
#include "family/censored.h"
#include "family/mixed.h"
#include "family/shared.h"
#include "family/table.h"
#include "family/wiener.h"

enum { MOST_ARGUMENTS = 10, ITEMS = 19 };

typedef struct {
    const Family *family;
    int count;
    double arguments[MOST_ARGUMENTS];
} Example;

static Arena arena;
static Example examples[64];
static size_t example_count;

static const Family *named(const char *name) {
    const Family *const *family = families;
    while (!equal((*family)->name, name))
        family++;
    return *family;
}

static const Family *mix(const char *a, int a_count, const char *b, int b_count) {
    return mixed_family((PartPlace[]){{named(a), 1, a_count}, {named(b), 2 + a_count, b_count}}, 2, &arena);
}

static int make_examples(void **state) {
    (void)state;
    const Example made[] = {
        {named("normal"), 2, {1, 2}},
        {named("student_t"), 3, {9, 1, 2}},
        {named("lognormal"), 2, {1, 0.4}},
        {named("gamma"), 2, {1, 2.5}},
        {named("bernoulli"), 1, {0.3}},
        {named("bernoulli")->by_log_odds, 1, {0.3}},
        {named("bernoulli_logit"), 1, {-1}},
        {named("binomial"), 2, {12, 0.3}},
        {named("binomial")->by_log_odds, 2, {12, 0.3}},
        {named("poisson"), 1, {4}},
        {named("neg_binomial_2"), 2, {6, 1.5}},
        {named("categorical_logit"), 3, {0.1, 1, -1}},
        {named("ordered_logistic"), 4, {0.5, -1, 0.1, 2}},
        {censored_family(named("normal"), 2, &arena), 4, {1, 2, 0, 4}},
        {censored_family(named("student_t"), 3, &arena), 5, {2, 1, 2, 0, 4}},
        {censored_family(named("lognormal"), 2, &arena), 4, {1, 0.4, 2, INFINITY}},
        {censored_family(named("gamma"), 2, &arena), 4, {1, 2.5, -INFINITY, 3}},
        {mix("normal", 2, "gamma", 2), 6, {0.7, -1, 0.3, 0.3, 1, 2.5}},
        {censored_family(mix("normal", 2, "student_t", 3), 7, &arena), 9, {0.7, 1, 0.3, 0.3, 1, 0.5, 2, -3, 1.5}},
        {mix("bernoulli", 1, "poisson", 1), 4, {0.3, 0.1, 0.7, 40}},
        {mix("bernoulli", 1, "binomial", 2), 5, {0.3, 0.1, 0.7, 5, 0.5}},
        {named("exponential"), 2, {0.5, 1}},
        {named("weibull"), 2, {0.5, 1.7}},
        {named("von_mises"), 2, {1, 11.5}},
        {named("von_mises"), 2, {-9, 60}},
        {named("von_mises"), 2, {2, 0}},
        {named("uniform"), 2, {-1, 3}},
        {named("categorical"), 3, {-2, -INFINITY, -1}},
        {named("ordered_probit"), 5, {0.5, -1, 0.1, 0.7, 2}},
        {censored_family(named("exponential"), 2, &arena), 4, {0.5, 1, 0, 2}},
        {censored_family(named("weibull"), 2, &arena), 4, {0.5, 0.8, 0.2, 3}},
        {mix("von_mises", 2, "uniform", 2), 6, {0.8, 3, 25, 0.2, -M_PI, M_PI}},
        {mix("normal", 2, "uniform", 2), 6, {0.9, 1, 0.3, 0.1, 0.8, 5}},
        {censored_family(mix("lognormal", 2, "uniform", 2), 6, &arena), 8, {0.9, -0.5, 0.4, 0.1, 0.1, 5, 0, 2}},
        {&wiener_time_family, 6, {1.5, 0.3, 0.5, 1, 1, 0}},
        {&wiener_time_family, 6, {0.8, 0.2, 0.15, -0.05, 0, 0.4}},
        {&wiener_time_family, 6, {3, 0, 0.1, 7, 1, 0}},
    };
    memcpy(examples, made, sizeof made);
    example_count = LENGTH(made);
    return 0;
}

static int free_examples(void **state) {
    (void)state;
    arena_free(&arena);
    return 0;
}

static Response response_of(const Example *example) {
    return (Response){example->family, example->count, example->arguments};
}

static void assert_agrees(const Example *example, const char *what, double found, double expected, double tolerance) {
    if (found != expected && !(fabs(found - expected) <= tolerance * (1 + fabs(expected))))
        fail_msg("example %d, %s: %s is %.10g, not %.10g", (int)(example - examples), example->family->name, what,
                 found, expected);
}

static void every_family_has_an_example(void **state) {
    (void)state;
    for (const Family *const *family = families; *family; family++) {
        size_t e = 0;
        while (e < example_count && examples[e].family != *family)
            e++;
        assert_true(e < example_count);
    }
}

/* Evenly spread draws are a second rule, which owes nothing to the first. */
static void rule_moments_and_entropy_agree_with_draws(void **state) {
    (void)state;
    enum { DRAWS = 10000 };
    for (const Example *example = examples; example < examples + example_count; example++) {
        Response response = response_of(example);
        const Family *family = example->family;
        double values[MAX_OUTCOMES], weights[MAX_OUTCOMES], drawn[3] = {0}, ruled[3] = {0};
        Outcomes outcomes = response_outcomes(response, 32, &(RuleCache){0}, values, weights);
        Range range = response_range(response);
        for (int k = 0; k < DRAWS; k++) {
            double y = family->transform(response, (k + 0.5) / DRAWS);
            assert_true(y >= range.least && y <= range.greatest);
            drawn[0] -= family->log_density(response, y) / DRAWS;
            drawn[1] += y / DRAWS;
            drawn[2] += pow(y - outcomes.mean, 2) / DRAWS;
        }
        for (size_t k = 0; k < outcomes.count; k++) {
            assert_true(k == 0 || values[k] > values[k - 1]);
            ruled[0] -= weights[k] * family->log_density(response, values[k]);
            ruled[1] += weights[k] * values[k];
            ruled[2] += weights[k] * pow(values[k] - outcomes.mean, 2);
        }
        double own[] = {family->entropy(response), outcomes.mean, outcomes.variance};
        for (int k = 0; k < 3; k++) {
            assert_agrees(example, "a sum over draws", drawn[k], own[k], 5e-3);
            assert_agrees(example, "a sum over the rule", ruled[k], own[k], 1e-4);
        }
    }
}

static void tails_agree_with_draws(void **state) {
    (void)state;
    enum { DRAWS = 2000 };
    for (const Example *example = examples; example < examples + example_count; example++) {
        Response response = response_of(example);
        const Family *family = example->family;
        for (int tenths = 1; family->tails && tenths < 10; tenths += 4) {
            double y = family->transform(response, tenths / 10.0), below = 0;
            for (int k = 0; k < DRAWS; k++)
                below += family->transform(response, (k + 0.5) / DRAWS) < y ? 1.0 / DRAWS : 0;
            assert_agrees(example, "the lower tail", exp(family->tails->log_tail(response, y, false)), below, 1e-3);
            assert_agrees(example, "the upper tail", exp(family->tails->log_tail(response, y, true)), 1 - below, 1e-3);
        }
    }
}

/* Item i has each argument moved by i / 100 of its unit, but for the weights of a mixture, which must sum to 1. */
static void fill_items(const Example *example, bool varying, double (*items)[MOST_ARGUMENTS], double (*values)[BLOCK],
                       Column *columns) {
    double units[MOST_ARGUMENTS];
    example->family->units(response_of(example), units);
    const Family *mixture = example->family->censored ? example->family->parts[0].family : example->family;
    for (int p = 0; p < mixture->part_count; p++)
        units[weight_argument(mixture, p)] = 0;
    for (int a = 0; a < example->count; a++) {
        for (int i = 0; i < ITEMS; i++)
            values[a][i] = items[i][a] = example->arguments[a] + (varying ? i * units[a] / 100 : 0);
        columns[a] = (Column){values[a], .uniform = !varying || units[a] == 0};
    }
}

static void check_block(const Example *example, const Kernels *kernels, bool varying) {
    static double values[MOST_ARGUMENTS][BLOCK], chances[MAX_LISTED_OUTCOMES * BLOCK];
    double items[ITEMS][MOST_ARGUMENTS], ys[MAX_OUTCOMES], weights[MAX_OUTCOMES], logs[MAX_OUTCOMES];
    double sums[BLOCK] = {0}, densities[BLOCK], means[BLOCK];
    Column columns[MOST_ARGUMENTS];
    const Family *family = example->family;
    fill_items(example, varying, items, values, columns);
    ResponseBlock block = {kernels, ITEMS, example->count, columns, family};
    Outcomes outcomes = response_outcomes(response_of(example), 32, &(RuleCache){0}, ys, weights);
    assert_true(family->block_valid(&block));
    family->block_add_log_likelihood(&block, &outcomes, sums);
    family->block_log_density(&block, ys[0], densities);
    family->block_mean(&block, means);
    int listed = family->block_probabilities ? family->listed_outcomes(&block) : 0;
    if (listed > 0)
        family->block_probabilities(&block, chances);
    for (size_t i = 0; i < ITEMS; i++) {
        Response item = {family, example->count, items[i]};
        double mean = 0, variance = 0;
        family->moments(item, &mean, &variance);
        assert_agrees(example, "the block's mean", means[i], mean, 1e-10);
        assert_agrees(example, "the block's density", densities[i], family->log_density(item, ys[0]), 1e-6);
        assert_agrees(example, "the block's likelihood", sums[i], response_log_likelihood(item, &outcomes), 1e-6);
        for (int k = 0; k < listed; k++)
            assert_agrees(example, "a chance", chances[(size_t)k * BLOCK + i], exp(family->log_density(item, k)),
                          1e-10);
        response_log_densities(item, kernels, outcomes.count, ys, logs);
        for (size_t k = 0; k < outcomes.count; k++)
            assert_agrees(example, "a density among many", logs[k], family->log_density(item, ys[k]), 1e-10);
    }
}

static void blocks_agree_with_single_responses(void **state) {
    (void)state;
    KernelLevel best = KERNEL_SCALAR;
    assert_true(kernel_level_available(&best, &(Error){0}));
    for (const Example *example = examples; example < examples + example_count; example++) {
        for (int varying = 0; varying < 2; varying++) {
            check_block(example, kernels_for(KERNEL_SCALAR), varying);
            check_block(example, kernels_for(best), varying);
        }
    }
}

static void shifts_and_stretches_do_what_they_say(void **state) {
    (void)state;
    for (const Example *example = examples; example < examples + example_count; example++) {
        const Family *family = example->family;
        double arguments[MOST_ARGUMENTS], before[MOST_ARGUMENTS], after[MOST_ARGUMENTS], informations[MOST_ARGUMENTS];
        const double by[] = {0.3, -0.2, 0.1};
        Response response = response_of(example), moved = {family, example->count, arguments};
        if (!family->shift)
            continue;
        int count = family->location(response, before, informations);
        family->shift(response, by, arguments);
        family->location(moved, after, informations);
        for (int k = 0; k < count && k < (int)LENGTH(by); k++)
            assert_agrees(example, "a shifted location", after[k], before[k] + by[k], 1e-12);
        if (family->discrete)
            continue;
        family->widen(response, 3, arguments);
        family->location(moved, after, informations);
        assert_agrees(example, "a widened scale", family->scale(moved), 3 * family->scale(response), 1e-12);
        assert_agrees(example, "the location of a widened response", after[0], before[0], 1e-12);
    }
}

static void the_formula_for_the_mean_gives_the_mean(void **state) {
    (void)state;
    for (const Example *example = examples; example < examples + example_count; example++) {
        if (!example->family->mean_node)
            continue;
        Builder builder = {0};
        int nodes[MOST_ARGUMENTS];
        for (int a = 0; a < example->count; a++)
            nodes[a] = builder_constant(&builder, example->arguments[a]);
        int node = example->family->mean_node(example->family, &builder, nodes, example->count);
        double mean = 0, variance = 0;
        example->family->moments(response_of(example), &mean, &variance);
        assert_agrees(example, "the mean's node", builder.nodes[node].constant, mean, 1e-12);
        builder_free(&builder);
    }
}

static double wiener_log_odds(const double *arguments) {
    Builder builder = {0};
    int nodes[WIENER_CHOICE];
    for (int a = 0; a < WIENER_CHOICE; a++)
        nodes[a] = builder_constant(&builder, arguments[a]);
    int node = wiener_choice_log_odds(&builder, nodes);
    double log_odds = builder.nodes[node].constant;
    builder_free(&builder);
    return log_odds;
}

/* The log density, from the family's function for one response and from that for a block. */
static void assert_log_density(Response response, double y, double expected) {
    KernelLevel best = KERNEL_SCALAR;
    Column columns[MOST_ARGUMENTS];
    double out[BLOCK];
    assert_true(kernel_level_available(&best, &(Error){0}));
    for (int a = 0; a < response.argument_count; a++)
        columns[a] = (Column){&response.arguments[a], .uniform = false};
    response.family->block_log_density(
        &(ResponseBlock){kernels_for(best), 1, response.argument_count, columns, response.family}, y, out);
    double found[] = {response.family->log_density(response, y), out[0]};
    for (int k = 0; k < 2; k++)
        if (found[k] != expected && !(fabs(found[k] - expected) <= 1e-9 * (1 + fabs(expected)) && isfinite(expected)))
            fail_msg("%s at %g, form %d: %.15g, not %.15g", response.family->name, y, k, found[k], expected);
}

/* The joint densities and the log odds are from mpmath, with 2,000 digits and 400 terms of a series. */
static void a_diffusion_is_right_far_into_its_tails(void **state) {
    (void)state;
    const struct {
        double arguments[WIENER_ARGUMENTS], time, log_odds, log_density;
    } cases[] = {
        {{1.5, 0.3, 0.5, 1, 1}, 0.8, 1.5, -0.263287732963825},
        {{1.5, 0.3, 0.4, 1, 0}, 0.32, 1.0222991503162, -5.17172964882844},
        {{1.5, 0.3, 0.4, 1, 1}, 0.300001, 1.0222991503162, -404979.401022066},
        {{1.5, 0.3, 0.4, -2, 1}, 500, -3.66739599287184, -2096.8811197257},
        {{1, 0, 0.3, 0, 0}, 0.2499, -0.847297860387204, -0.243833741229508},
        {{1, 0, 0.3, 0, 1}, 0.2501, -0.847297860387204, -0.361064088783592},
        {{1, 0, 0.3, 1e-09, 1}, 0.1, -0.847297859387204, -0.276349862113308},
        {{2, 0.2, 0.7, 400, 0}, 0.21, 1120.0, -1451.6747110176},
        {{2, 0.2, 0.7, -400, 0}, 0.2035, -480.0, 7.9000221691467},
        {{1, 0, 0.0001, 2, 0}, 0.2, -7.80535309289895, -8.1170487489851},
        {{1, 0, 0.0001, 2, 1}, 0.2, -7.80535309289895, -6.53588047634384},
        {{1, 0, 0.0001, -2, 1}, 3, -11.8053530928989, -29.7250872183608},
    };
    for (size_t c = 0; c < LENGTH(cases); c++) {
        Response response = {&wiener_time_family, WIENER_ARGUMENTS, cases[c].arguments};
        double log_odds = wiener_log_odds(cases[c].arguments);
        assert_near(log_odds, cases[c].log_odds, 1e-12);
        double log_chance = log_logistic(cases[c].arguments[WIENER_CHOICE] ? log_odds : -log_odds);
        assert_log_density(response, cases[c].time, cases[c].log_density - log_chance);
        assert_log_density(response, cases[c].arguments[WIENER_NON_DECISION], -INFINITY);
        assert_log_density(response, -1, -INFINITY);
        for (int score = -6; score <= 6; score++) {
            const Tails *tails = response.family->tails;
            assert_near(tails->log_tail(response, tails->at_score(response, score), score > 0), log_phi(-abs(score)),
                        1e-5);
        }
    }
}

/* From mpmath. The arguments are those that the families hold. */
static void densities_are_right_far_into_the_tails(void **state) {
    (void)state;
    const Family *exponential = censored_family(named("exponential"), 2, &arena);
    const Family *weibull = censored_family(named("weibull"), 2, &arena);
    const struct {
        Example example;
        double y, log_density;
    } cases[] = {
        {{named("ordered_probit"), 4, {60, -1, 0, 0.001}}, 0, -1865.53008096202},
        {{named("ordered_probit"), 4, {60, -1, 0, 0.001}}, 1, -1805.01356068057},
        {{named("ordered_probit"), 4, {60, -1, 0, 0.001}}, 2, -1807.79654398586},
        {{named("ordered_probit"), 4, {-300, -1, 0, 0.001}}, 1, -44707.1193932918},
        {{named("ordered_probit"), 4, {-300, -1, 0, 0.001}}, 3, -45006.9227359519},
        {{named("categorical"), 3, {-700, 0, 1}}, 0, -701.313261687518},
        {{named("exponential"), 2, {0, 1}}, 1000000.0, -1000000.0},
        {{named("exponential"), 2, {0, 1}}, 1e-300, 0.0},
        {{exponential, 4, {0, 1, 0, 5000}}, 5000, -5000.0},
        {{exponential, 4, {0, 1, 1e-300, 1}}, 1e-300, -690.775527898214},
        {{named("weibull"), 2, {1, 3}}, 1e-200, -922.93542490895},
        {{named("weibull"), 2, {1, 3}}, 10000.0, -49787068351.3446},
        {{weibull, 4, {1, 3, 1e-200, 100}}, 100, -49787.0683678639},
        {{weibull, 4, {1, 3, 1e-200, 100}}, 1e-200, -1384.55105579643},
        {{named("von_mises"), 2, {0, 1e-300}}, 1, -1.83787706640935},
        {{named("von_mises"), 2, {1, 11.999}}, -2, -23.5653421526352},
        {{named("von_mises"), 2, {1, 12.001}}, 100, -11.210446563139},
        {{named("von_mises"), 2, {0, 1000000.0}}, 3, -1989986.50778382},
        {{named("von_mises"), 2, {0, 100000000000000.0}}, 1e-07, 14.6991571177536},
        {{mix("von_mises", 2, "uniform", 2), 6, {0.5, 0, 10000.0, 0.5, -M_PI, M_PI}}, 5, -2.53102424696929},
        {{mix("normal", 2, "uniform", 2), 6, {0.5, 0, 1, 0.5, 0, 1}}, 100, -5001.61208571376},
        {{named("uniform"), 2, {0, 2}}, 2, -0.693147180559945},
        {{named("uniform"), 2, {0, 2}}, 2.000001, -INFINITY},
    };
    for (size_t c = 0; c < LENGTH(cases); c++)
        assert_log_density(response_of(&cases[c].example), cases[c].y, cases[c].log_density);
}

int main(void) {
    gsl_set_error_handler_off();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_family_has_an_example),
        cmocka_unit_test(rule_moments_and_entropy_agree_with_draws),
        cmocka_unit_test(tails_agree_with_draws),
        cmocka_unit_test(blocks_agree_with_single_responses),
        cmocka_unit_test(shifts_and_stretches_do_what_they_say),
        cmocka_unit_test(the_formula_for_the_mean_gives_the_mean),
        cmocka_unit_test(a_diffusion_is_right_far_into_its_tails),
        cmocka_unit_test(densities_are_right_far_into_the_tails),
    };
    return cmocka_run_group_tests(tests, make_examples, free_examples);
}
