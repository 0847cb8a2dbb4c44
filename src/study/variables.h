/* The one table of result variables. It drives `record:`, the record in memory, the messages and the file. */
#pragma once

#include <stdbool.h>

typedef enum {
    VARIABLE_X,
    VARIABLE_Y,
    VARIABLE_CANDIDATE,
    VARIABLE_RISK,
    VARIABLE_RANDOMIZED_RISK,
    VARIABLE_SQUARED_RISK,
    VARIABLE_LOG_LOSS,
    VARIABLE_REGRET,
    VARIABLE_INFORMATION_GAIN,
    VARIABLE_EFFECTIVE_SAMPLES,
    VARIABLE_POSTERIOR_MEAN,
    VARIABLE_POSTERIOR_SD,
    VARIABLE_POSTERIOR_RANK,
    VARIABLE_PREDICTIVE_MEAN,
    VARIABLE_TRUE_MEAN,
    VARIABLE_LEARNING_RATE,
    VARIABLE_SELECTED,
    VARIABLE_TRUE_VALUE,
    VARIABLE_BEST_FIT,
    VARIABLE_BEST_RISK,
    VARIABLE_MISSPECIFICATION,
    VARIABLE_ALB,
    VARIABLE_COUNT,
} Variable;

/* The last dimension of a variable, after condition, experiment and perhaps step. */
typedef enum { AXIS_NONE, AXIS_INPUT, AXIS_PARAMETER, AXIS_PROBE } Axis;

enum { PROBE_COUNT = 101 };

typedef struct {
    const char *name, *long_name, *units;
    Axis axis;
    bool per_step;
    bool always; /* kept whatever `record:` says */
    bool index;  /* a whole number, with -1 for none, where other variables have NaN */
} VariableInfo;

extern const VariableInfo variables[VARIABLE_COUNT];
