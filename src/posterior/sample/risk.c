/* A weighted sample's predictions over the test set of the truth. */
#include <math.h>

#include "posterior/sample/affine.h"
#include "posterior/sample/tables/tables.h"

static TestSite *sites_of(WeightedSample *sample, const TestSet *test_set) {
    if (sample->work->tables_for != test_set->key)
        tables_set_test_set(sample, test_set);
    sample->work->tables_for = test_set->key;
    return tables_test_sites(sample);
}

/* The site's share of the posterior mean of the log likelihood, or 0 if that goes into the fits. `fits` is NULL if they
 * are known. */
static double fit_site(WeightedSample *sample, Table *table, TestSite *site, Fits *fits) {
    double mean = table->methods->mean_log_likelihood(sample, table, site);
    if (!isnan(mean) && fits)
        fits->complete = false;
    if (isnan(mean) && fits)
        table->methods->add_log_likelihoods(sample, table, site, fits->values);
    return isnan(mean) ? 0 : site->weight * mean;
}

/* The fits are found along the way, while each site's responses are at hand. */
void sample_test_set_log_predictive(Posterior *posterior, const TestSet *test_set, double *log_predictive) {
    WeightedSample *sample = (WeightedSample *)posterior;
    TestSite *sites = sites_of(sample, test_set);
    Fits *fits = sample->work->fits_wanted ? fits_for_test_set(sample) : NULL;
    bool fitting = fits && !fits->known;
    for (size_t s = 0; s < test_set->sites.count && !failed(posterior->setup->failure); s++) {
        Table *table = table_of_test_site(sample, &sites[s]);
        table->methods->log_predictive(sample, table, &sites[s], log_predictive + test_set->first_outcome[s]);
        if (fitting)
            fit_site(sample, table, &sites[s], fits);
    }
    if (fitting)
        fits_end(sample, fits);
}

void sample_test_set_means(Posterior *posterior, const TestSet *test_set, double *means) {
    WeightedSample *sample = (WeightedSample *)posterior;
    TestSite *sites = sites_of(sample, test_set);
    if (affine_predictive_means(sample, &test_set->sites, means))
        return;
    for (size_t s = 0; s < test_set->sites.count && !failed(posterior->setup->failure); s++) {
        Table *table = table_of_test_site(sample, &sites[s]);
        means[s] = table->methods->mean(sample, table, &sites[s]);
    }
}

double sample_randomized_risk(Posterior *posterior, const TestSet *test_set) {
    WeightedSample *sample = (WeightedSample *)posterior;
    TestSite *sites = sites_of(sample, test_set);
    sample->work->fits_wanted = true;
    Fits *fits = fits_for_test_set(sample);
    bool fitting = !fits->known;
    double sum = 0;
    size_t count = fitting || !fits->complete ? test_set->sites.count : 0;
    for (size_t s = 0; s < count && !failed(posterior->setup->failure); s++)
        if (fitting || sites[s].table)
            sum += fit_site(sample, table_of_test_site(sample, &sites[s]), &sites[s], fitting ? fits : NULL);
    if (fitting)
        fits_end(sample, fits);
    return -sum - weights_mean_log(&sample->weights, fits->values, fits->finite);
}
