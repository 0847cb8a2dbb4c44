/* The one argument from which the rows of a binary, binomial or normal response follow. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "posterior/sample/tables/row.h"

static void find_locations(WeightedSample *sample, Table *table) {
    Workspace *work = sample->work;
    const Family *family = work->likelihood.family;
    Range all = {INFINITY, -INFINITY}, safe = family->by_log_odds ? (Range){0, 1} : (Range){-DBL_MAX, DBL_MAX};
    Sweep sweep = sweep_table(sample, table);
    for (sweep.unchecked = true; sweep_next(&sweep);) {
        const double *found = sweep.block.arguments[family->counts_trials ? 1 : 0].values;
        Range range = kernels_of(sample)->range(sweep.block.count, found);
        if (!(range.least >= safe.least && range.greatest <= safe.greatest) && !sweep_check(&sweep))
            break;
        all = range_union(all, range);
        memcpy(work->terms + sweep.start, found, sweep.block.count * sizeof *found);
    }
    work->locations = all;
    work->locations_of = table->key;
    work->locations_for = stamp_unless_failed(sample);
}

const double *table_locations(WeightedSample *sample, Table *table, Range *range) {
    Workspace *work = sample->work;
    if (!sample_holds(sample, work->locations_of, table->key) ||
        !sample_holds(sample, work->locations_for, sample->positions->stamp))
        find_locations(sample, table);
    *range = work->locations;
    return work->terms;
}
