/* The truth of one experiment, laid out on a quadrature rule for the target. Every risk is a sum over a survey. */
#pragma once

#include "response/family.h"

typedef struct {
    Points sites;
    const double *site_weights; /* they sum to 1 */
    bool sites_last;            /* true if every experiment of the condition has these same sites */

    const Outcomes *outcomes; /* for each site, with a total of 1 */
    /* The outcomes of all sites, end to end: those of site s start at first_outcome[s], which has sites.count + 1
     * entries. joint_weights are site weight × outcome weight. */
    const size_t *first_outcome;
    const double *values, *joint_weights;
    double entropy; /* E[H(y | x)] of the truth */
} Survey;

static inline size_t survey_outcome_count(const Survey *survey) {
    return survey->first_outcome[survey->sites.count];
}
