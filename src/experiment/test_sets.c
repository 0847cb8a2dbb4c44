#include "experiment/test_sets.h"

#include "experiment/holdout.h"
#include "measure/quadrature.h"

void test_sets_free(TestSets *sets) {
    test_set_builder_free(&sets->builder);
    test_set_builder_free(&sets->fine_builder);
    arena_free(&sets->arena);
    sets->builder = sets->fine_builder = (TestSetBuilder){0};
}

static TestSetBuilder builder_on(Quadrature quadrature) {
    return (TestSetBuilder){.rule = quadrature.rule, .order = quadrature.order};
}

void test_sets_aim(TestSets *sets, const bool *held_out) {
    const Condition *condition = sets->condition;
    test_sets_free(sets);
    sets->space = held_out ? holdout_target(condition->target, held_out, &sets->arena) : *condition->target;
    sets->target = target_make(&sets->space, &sets->arena);
    if (sets->for_risks && condition->test_points == 0)
        sets->builder = builder_on(quadrature_for_risks(condition, &sets->target, &sets->arena));
    if (sets->for_best_fit)
        sets->fine_builder = builder_on(quadrature_for_best_fit(condition, &sets->target, &sets->arena));
}

static const TestSet *keep(const TestSets *sets, const TestSet *built, TestSet *kept) {
    if (!built)
        return NULL;
    *kept = *built;
    kept->sites_last = built->sites_last && sets->condition->holdout == 0;
    return kept;
}

const TestSet *test_sets_for_risks(TestSets *sets, StreamKey key) {
    size_t points = sets->condition->test_points;
    return keep(sets,
                points > 0 ? test_set_by_test_points(&sets->builder, sets->truth, &sets->target, key, points)
                           : test_set_by_rule(&sets->builder, sets->truth),
                &sets->risks);
}

const TestSet *test_sets_for_best_fit(TestSets *sets) {
    return keep(sets, test_set_by_rule(&sets->fine_builder, sets->truth), &sets->fine);
}
