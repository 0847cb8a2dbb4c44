/* A weighted sample's predictions over the test set of the truth. */
#include <math.h>
#include <string.h>

#include "posterior/sample/affine.h"
#include "posterior/sample/tables/tables.h"

static bool all_listed(WeightedSample *sample, const Points *sites) {
    for (size_t s = 0; s < sites->count; s++)
        if (likelihood_listed_outcomes(&sample->work->likelihood, points_row(sites, s)) == 0)
            return false;
    return true;
}

static bool same_points(const Points *a, const Points *b) {
    return a->count == b->count && memcmp(a->values, b->values, a->count * (size_t)a->dimension * sizeof(double)) == 0;
}

/* Rows of listed outcomes do not depend on the truth, so they last from one experiment to the next. */
void sample_set_test_set(Posterior *posterior, const TestSet *test_set) {
    WeightedSample *sample = (WeightedSample *)posterior;
    Workspace *work = sample->work;
    sample->test_set = test_set;
    sample->fits_for = NO_KEY;
    if (!sample->owns_work)
        return;
    bool lasting = test_set->sites_last && all_listed(sample, &test_set->sites);
    if (lasting && work->test_set_tables)
        return;
    tables_free(work->test_set_tables);
    bool shared = lasting && same_points(&test_set->sites, &posterior->setup->candidates);
    work->test_set_tables = shared ? candidate_tables(sample) : tables_new(sample, test_set->sites, test_set);
}

/* False if the fits that there are still hold. */
static bool begin_fits(WeightedSample *sample) {
    if (sample_holds(sample, sample->fits_for, sample->epoch))
        return false;
    if (!sample->fits)
        sample->fits = ARENA_NEW(&sample->arena, double, sample->weights.count);
    memset(sample->fits, 0, sample->weights.count * sizeof(double));
    return true;
}

static void end_fits(WeightedSample *sample) {
    sample->fits_finite = isfinite(sample->weights.kernels->range(sample->weights.count, sample->fits).least);
    sample->fits_for = sample->epoch;
}

/* The fits are found along the way, while each site's locations are at hand. */
void sample_test_set_log_predictive(Posterior *posterior, double *log_predictive) {
    WeightedSample *sample = (WeightedSample *)posterior;
    const TestSet *test_set = sample->test_set;
    bool fitting = sample->work->fits_wanted && begin_fits(sample);
    for (size_t s = 0; s < test_set->sites.count && !failed(posterior->setup->failure); s++) {
        Table *table = tables_at(sample, sample->work->test_set_tables, s);
        const Outcomes *outcomes = &test_set->outcomes[s];
        for (size_t k = 0; k < outcomes->count; k++)
            log_predictive[test_set->first_outcome[s] + k] =
                table_log_predictive(sample, table, k, outcomes->values[k], outcomes->weights[k]);
        if (fitting)
            sample->add_fits(sample, s, sample->fits);
    }
    if (fitting)
        end_fits(sample);
}

void sample_test_set_means(Posterior *posterior, double *means) {
    WeightedSample *sample = (WeightedSample *)posterior;
    const Points *sites = &sample->test_set->sites;
    if (affine_predictive_means(sample, sites, means))
        return;
    for (size_t s = 0; s < sites->count && !failed(posterior->setup->failure); s++) {
        Table *table = tables_at(sample, sample->work->test_set_tables, s);
        means[s] = table->listed > 0 ? 0 : table_mean(sample, table);
        for (int k = 1; k < table->listed; k++)
            means[s] += k * table_chance(sample, table, k);
        /* A mean beyond single precision, at an item of no weight, spoils its row. */
        if (!isfinite(means[s]))
            sample_predictive_means(posterior, &(Points){1, sites->dimension, table->x}, &means[s]);
    }
}

void sample_add_fits(WeightedSample *sample, size_t site, double *fits) {
    Likelihood *likelihood = &sample->work->likelihood;
    const TestSet *test_set = sample->test_set;
    const Positions *positions = sample->positions;
    const double *x = points_row(&test_set->sites, site);
    Outcomes outcomes = test_set->outcomes[site];
    outcomes.weights = test_set->joint_weights + test_set->first_outcome[site];
    outcomes.total = test_set->site_weights[site];
    if (single_add_log_likelihood(likelihood->single, &positions->terms, positions->stamp, x, &outcomes, fits))
        return;
    for (Sweep sweep = sweep_begin(likelihood, positions, weights_everything(&sample->weights), x); sweep_next(&sweep);)
        likelihood->family->block_add_log_likelihood(&sweep.block, &outcomes, fits + sweep.start);
}

double sample_randomized_risk(Posterior *posterior) {
    WeightedSample *sample = (WeightedSample *)posterior;
    sample->work->fits_wanted = true;
    if (begin_fits(sample)) {
        for (size_t s = 0; s < sample->test_set->sites.count; s++)
            sample->add_fits(sample, s, sample->fits);
        end_fits(sample);
    }
    return -weights_mean_log(&sample->weights, sample->fits, sample->fits_finite);
}
