/* Each condition's counts, and the means of its final values. */
#pragma once

#include "store/reader.h"

typedef enum {
    MEASURE_VALUE,
    MEASURE_EXCESS,  /* less the best risk */
    MEASURE_ERROR,   /* less the true value of the condition's focus */
    MEASURE_RMSE,    /* the root of the mean square of that */
    MEASURE_MISSING, /* 1 if it is NaN, else 0 */
    MEASURE_CORRECT, /* 1 if it is the true value of the focus, or both are none; else 0 */
} MeasureKind;

/* Something of a variable at the last step. */
typedef struct {
    const char *name;
    Variable variable;
    MeasureKind kind;
} Measure;

enum { MAX_MEASURES = VARIABLE_COUNT + MEASURE_CORRECT };

typedef struct {
    size_t count;
    Measure items[MAX_MEASURES];
} Measures;

/* All that this file gives. */
Measures measures_available(const Catalog *catalog);

/* Over the experiments that are done and have a finite value. NaN where there are too few. */
typedef struct {
    uint64_t count;
    double mean, standard_error;
} Mean;

typedef struct {
    uint64_t counts[FILE_STATUS_COUNT], failed;
    Mean means[MAX_MEASURES];
} ConditionTally;

/* One for each condition. Release with deallocate. */
ConditionTally *tally_conditions(ResultsReader *reader, const Measures *measures, Error *error);
