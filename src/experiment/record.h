/* What one experiment leaves behind: every recorded variable, end to end in one array of doubles. */
#pragma once

#include "study/study.h"
#include "trial/evaluator.h"

/* The same for every condition of a study. A variable's values lie in C order: step (from 0 to steps), then its axis,
 * which follows the study's input_names or parameter_names. */
typedef struct {
    size_t offset[VARIABLE_COUNT];
    size_t length[VARIABLE_COUNT]; /* 0 if it is not recorded */
    size_t width[VARIABLE_COUNT];  /* of its axis; 1 if it has none */
    size_t total;
} RecordLayout;

RecordLayout record_layout(const Study *study);

/* NaN everywhere, but -1 in an index variable. */
void record_clear(const RecordLayout *layout, double *record);
