/* What would make the report of `fit` mislead, said on standard error. */
#pragma once

#include "design/candidates/set.h"
#include "posterior/belief.h"
#include "study/csv/observations.h"

/* Counts the rows that were left out, and points out columns that look as if they should not have been ignored. */
void warn_of_data(const Condition *condition, const DataRequest *request, const Observations *data);

/* Under `repeats: false`, a row with a rounded input leaves its candidate to be proposed again. */
void warn_of_unmatched_rows(const CandidateSet *set, const Observations *data);

/* A posterior that its prior, grid or particles cannot hold. `whose` ends each message, and may be empty. */
void warn_of_posterior(const Belief *belief, const char *whose);
