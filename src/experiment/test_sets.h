/* The test sets of one condition's experiments: one for the risks, and a finer one for θ*. */
#pragma once

#include "measure/test_set_builder.h"

/* Starts zeroed but for the first four. */
typedef struct {
    const Condition *condition;
    Truth *truth;
    bool for_risks, for_best_fit;

    Target target;
    TestSetBuilder builder, fine_builder;
    CacheKeys keys;
    Arena arena;
} TestSets;

/* Fits their rules to a target, which must last until the next call. */
void test_sets_aim(TestSets *sets, const InputSpace *target);
void test_sets_free(TestSets *sets);

/* For the truth as it stands. Each lasts until it is next asked for, and is NULL if the truth is invalid. */
const TestSet *test_sets_for_risks(TestSets *sets, StreamKey key);
const TestSet *test_sets_for_best_fit(TestSets *sets);
