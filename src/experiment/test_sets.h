/* The test sets of one condition's experiments: one for the risks, and a finer one for θ*. */
#pragma once

#include "measure/test_set_builder.h"

/* Starts zeroed but for the first four. */
typedef struct {
    const Condition *condition;
    Truth *truth;
    bool for_risks, for_best_fit;

    InputSpace space;
    Target target;
    TestSetBuilder builder, fine_builder;
    TestSet risks, fine;
    Arena arena;
} TestSets;

/* Fits their rules to the target, or to its rows that are `held_out` if that is not NULL. */
void test_sets_aim(TestSets *sets, const bool *held_out);
void test_sets_free(TestSets *sets);

/* For the truth as it stands. Each lasts until it is next asked for, and is NULL if the truth is invalid. */
const TestSet *test_sets_for_risks(TestSets *sets, StreamKey key);
const TestSet *test_sets_for_best_fit(TestSets *sets);
