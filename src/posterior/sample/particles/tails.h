/* Which outcomes of a test set are worth a visit to the posterior's far tails. */
#pragma once

#include "posterior/sample/particles/tail_sampler.h"

/* As `mend_tails` in ScoringMethods. `ceilings` is scratch, with room for every site. */
void tails_mend(TailSampler *sampler, const TailSource *source, const TestSet *test_set, double log_share,
                const double *whole, double *own, double *ceilings);
