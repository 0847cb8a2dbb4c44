/* A condition's counts, and the means of its final values, from one pass over a results file. */
#pragma once

#include "store/reader.h"
#include "trial/evaluator.h"

/* A variable at the last step, less another unless `less` is VARIABLE_COUNT. */
typedef struct {
    const char *name;
    Variable variable, less;
} Measure;

enum { MAX_MEASURES = VARIABLE_COUNT + 1 };

/* All that this file gives, in the order of the variables. Returns how many. */
size_t measures_available(const Catalog *catalog, Measure measures[MAX_MEASURES]);

/* Over the experiments that are done and have a finite value. NaN where there are too few. */
typedef struct {
    uint64_t count;
    double mean, standard_error;
} Mean;

typedef struct {
    uint64_t counts[STATUS_COUNT], failed;
    Mean means[MAX_MEASURES];
} Tally;

bool tally_condition(Reader *reader, size_t condition, const Measure *measures, size_t measure_count, Tally *tally,
                     Error *error);
