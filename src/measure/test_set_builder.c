#include "measure/test_set_builder.h"

#include <math.h>

#include "measure/joint_rule.h"

void test_set_builder_free(TestSetBuilder *builder) {
    deallocate(builder->outcomes);
    deallocate(builder->first_outcome);
    deallocate(builder->values);
    deallocate(builder->weights);
    deallocate(builder->joint_weights);
    deallocate(builder->test_sites);
    deallocate(builder->test_weights);
    arena_free(&builder->joint_arena);
}

static void begin(TestSetBuilder *builder, Rule rule, bool sites_last) {
    if (rule.points.count > builder->site_capacity) {
        deallocate(builder->outcomes);
        deallocate(builder->first_outcome);
        builder->site_capacity = rule.points.count;
        builder->outcomes = NEW(Outcomes, rule.points.count);
        builder->first_outcome = NEW(size_t, rule.points.count + 1);
    }
    builder->test_set = (TestSet){.key = cache_key_new(builder->keys),
                                  .sites = rule.points,
                                  .site_weights = rule.weights,
                                  .sites_last = sites_last,
                                  .outcomes = builder->outcomes,
                                  .first_outcome = builder->first_outcome};
}

static void make_room(TestSetBuilder *builder, size_t count) {
    builder->values = reserve(builder->values, &builder->value_capacity, count, sizeof(double));
    builder->weights = reserve(builder->weights, &builder->weight_capacity, count, sizeof(double));
    builder->joint_weights = reserve(builder->joint_weights, &builder->joint_capacity, count, sizeof(double));
}

/* The arrays may have moved while they grew, so pointers into them are set last. */
static const TestSet *finish(TestSetBuilder *builder) {
    TestSet *test_set = &builder->test_set;
    for (size_t s = 0; s < test_set->sites.count; s++) {
        size_t first = builder->first_outcome[s];
        builder->outcomes[s].values = builder->values + first;
        builder->outcomes[s].weights = builder->weights + first;
        for (size_t k = first; k < builder->first_outcome[s + 1]; k++)
            builder->joint_weights[k] = test_set->site_weights[s] * builder->weights[k];
    }
    test_set->values = builder->values;
    test_set->joint_weights = builder->joint_weights;
    return test_set;
}

static void set_only_outcome(TestSetBuilder *builder, size_t site, double y) {
    builder->values[site] = y;
    builder->weights[site] = 1;
    builder->outcomes[site] = (Outcomes){.count = 1, .total = 1, .mean = y};
    builder->first_outcome[site + 1] = site + 1;
}

/* Named responses stand in the row, so each of their outcomes is a site. */
static const TestSet *by_joint_rule(TestSetBuilder *builder, Truth *truth) {
    arena_free(&builder->joint_arena);
    Rule rule = joint_rule(truth, builder->rule, truth->response_count, COARSE_ORDER, &builder->joint_arena);
    begin(builder, rule, false);
    make_room(builder, rule.points.count);
    for (size_t s = 0; s < rule.points.count; s++) {
        set_only_outcome(builder, s, 0);
        builder->test_set.entropy -= rule.weights[s] * joint_log_density(truth, points_row(&rule.points, s));
    }
    return failed(truth->failure) ? NULL : finish(builder);
}

const TestSet *test_set_by_rule(TestSetBuilder *builder, Truth *truth) {
    if (truth->condition->response_count > 0)
        return by_joint_rule(builder, truth);
    const Rule *rule = &builder->rule;
    begin(builder, *rule, builder->rule_lasts);
    for (size_t s = 0, used = 0; s < rule->points.count; s++) {
        Response response;
        if (!truth_response(truth, 0, points_row(&rule->points, s), &response))
            return NULL;
        make_room(builder, used + MAX_OUTCOMES);
        builder->outcomes[s] = response_outcomes(response, builder->order, &builder->cache, builder->values + used,
                                                 builder->weights + used);
        builder->first_outcome[s + 1] = used += builder->outcomes[s].count;
        builder->test_set.entropy += rule->weights[s] * response.family->entropy(response);
    }
    return finish(builder);
}

const TestSet *test_set_by_test_points(TestSetBuilder *builder, Truth *truth, const Target *target, StreamKey key,
                                       size_t count) {
    int dimension = target->space->dimension;
    if (!builder->test_sites) {
        builder->test_sites = NEW(double, count *(size_t)dimension);
        builder->test_weights = NEW(double, count);
    }
    begin(builder, (Rule){{count, dimension, builder->test_sites}, builder->test_weights}, false);
    make_room(builder, count);
    builder->test_set.entropy = NAN;
    Stream stream;
    stream_open(&stream, key, "test points", NULL);
    for (size_t s = 0; s < count; s++) {
        double *x = builder->test_sites + s * (size_t)dimension;
        target_draw(target, &stream, x);
        set_only_outcome(builder, s, truth_answer(truth, x, &stream));
        builder->test_weights[s] = 1 / (double)count;
    }
    return failed(truth->failure) ? NULL : finish(builder);
}
