/* A cause of failure in words, such as "impossible observation". */
#pragma once

#include <stdio.h>
#include <string.h>

#include "trial/evaluator.h"

typedef struct {
    char text[48];
} CauseText;

static inline CauseText cause_text(Status status) {
    CauseText cause;
    snprintf(cause.text, sizeof cause.text, "%s", status_names[status]);
    for (char *gap = cause.text; (gap = strchr(gap, '_'));)
        *gap = ' ';
    return cause;
}
