/* The summary of a results file, which `run` and `merge` print too. */
#pragma once

#include "trial/evaluator.h"

typedef enum { SUMMARY_TABLE, SUMMARY_CSV, SUMMARY_JSON } SummaryFormat;

/* To standard output. */
bool summary_print(const char *path, SummaryFormat format, Error *error);

/* A cause of failure in words, such as "impossible observation". */
typedef struct {
    char text[48];
} CauseText;
CauseText cause_text(Status status);
