/* The truth of one experiment, laid out on a quadrature rule for the target. Every risk is a sum over a test set. */
#pragma once

#include "base/cache.h"
#include "family/family.h"
#include "study/study.h"

typedef struct {
    CacheKey key; /* a new one whenever anything else changes */
    Points sites;
    const double *site_weights; /* they sum to 1 */
    bool sites_last;            /* true if every experiment of the condition has these same sites */

    const Outcomes *outcomes; /* for each site, with a total of 1 */
    /* The outcomes of all sites, end to end: those of site s start at first_outcome[s], which has sites.count + 1
     * entries. joint_weights are site weight × outcome weight. */
    const size_t *first_outcome;
    const double *values, *joint_weights;
    double entropy; /* E[H(y | x)] of the truth */
} TestSet;

static inline size_t test_set_outcome_count(const TestSet *test_set) {
    return test_set->first_outcome[test_set->sites.count];
}
