/* Builds the test set of each experiment's truth. */
#pragma once

#include "measure/truth.h"
#include "study/target.h"
#include "trial/test_set.h"

/* Starts zeroed but for the first four. */
typedef struct {
    Rule rule;
    int order;       /* Gauss nodes in y for a normal truth */
    bool rule_lasts; /* for every experiment of the condition */
    CacheKeys *keys;
    TestSet test_set;

    Outcomes *outcomes;
    size_t *first_outcome;
    double *values, *weights, *joint_weights, *test_sites, *test_weights;
    size_t value_capacity, weight_capacity, joint_capacity, site_capacity;
    Arena joint_arena;
    RuleCache cache;
} TestSetBuilder;

void test_set_builder_free(TestSetBuilder *builder);

/* These give a test set that lasts until the builder is next used, or NULL if the truth is invalid. */
const TestSet *test_set_by_rule(TestSetBuilder *builder, Truth *truth);
/* `count` draws of x and y, which must be the same in every call. */
const TestSet *test_set_by_test_points(TestSetBuilder *builder, Truth *truth, const Target *target, StreamKey key,
                                       size_t count);
