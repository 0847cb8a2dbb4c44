/* Builds the survey of each experiment's truth. */
#pragma once

#include "design/target.h"
#include "measure/truth.h"
#include "response/survey.h"

/* Starts zeroed but for `rule` and `order`. */
typedef struct {
    Rule rule;
    int order; /* Gauss nodes in y for a normal truth */
    Survey survey;

    Outcomes *outcomes;
    size_t *first_outcome;
    double *values, *weights, *joint_weights, *test_sites, *test_weights;
    size_t value_capacity, weight_capacity, joint_capacity;

    /* The rule of a location-scale family at location 0 and scale 1, for the shape last seen. */
    double standard_values[MAX_OUTCOMES], standard_weights[MAX_OUTCOMES], standard_shape;
    size_t standard_count;
} Surveyor;

void surveyor_free(Surveyor *surveyor);

/* These give a survey that lasts until the surveyor is next used, or NULL if the truth is invalid. */
const Survey *survey_by_rule(Surveyor *surveyor, Truth *truth);
/* `count` draws of x and y, which must be the same in every call. */
const Survey *survey_by_test_points(Surveyor *surveyor, Truth *truth, const Target *target, StreamKey key,
                                    size_t count);

/* A rule for y under one response, in the caller's arrays of MAX_OUTCOMES. */
Outcomes surveyor_outcomes(Surveyor *surveyor, Response response, double *values, double *weights);
