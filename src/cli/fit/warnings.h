/* What would make the report of `fit` mislead, said on standard error. */
#pragma once

#include "posterior/posterior.h"
#include "study/csv/observations.h"

/* Under `repeats: false`, a row with a rounded input leaves its candidate to be proposed again. */
void warn_of_unmatched_rows(const Setup *setup, const Observations *data, const char *path);

/* A grid cannot follow a posterior past its last node, nor between two nodes. */
void warn_of_poor_grid(Posterior *posterior);
