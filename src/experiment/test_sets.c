#include "experiment/test_sets.h"

#include "measure/quadrature.h"

void test_sets_free(TestSets *sets) {
    test_set_builder_free(&sets->builder);
    test_set_builder_free(&sets->fine_builder);
    arena_free(&sets->arena);
}

static void set_rule(TestSetBuilder *builder, Quadrature quadrature) {
    builder->rule = quadrature.rule;
    builder->order = quadrature.order;
}

void test_sets_aim(TestSets *sets, const InputSpace *target) {
    const Condition *condition = sets->condition;
    test_sets_free(sets);
    sets->builder = sets->fine_builder =
        (TestSetBuilder){.rule_lasts = target == condition->target, .keys = &sets->keys};
    sets->target = target_make(target, &sets->arena);
    if (sets->for_risks && condition->test_points == 0)
        set_rule(&sets->builder, quadrature_for_risks(condition, &sets->target, &sets->arena));
    if (sets->for_best_fit)
        set_rule(&sets->fine_builder, quadrature_for_best_fit(condition, &sets->target, &sets->arena));
}

const TestSet *test_sets_for_risks(TestSets *sets, StreamKey key) {
    size_t points = sets->condition->test_points;
    return points > 0 ? test_set_by_test_points(&sets->builder, sets->truth, &sets->target, key, points)
                      : test_set_by_rule(&sets->builder, sets->truth);
}

const TestSet *test_sets_for_best_fit(TestSets *sets) {
    return test_set_by_rule(&sets->fine_builder, sets->truth);
}
