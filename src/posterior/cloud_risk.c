/* A cloud's predictions over the survey of the truth. */
#include <math.h>
#include <string.h>

#include "posterior/affine.h"
#include "posterior/tables.h"

static bool all_listed(Cloud *cloud, const Points *sites) {
    for (size_t s = 0; s < sites->count; s++)
        if (likelihood_listed_outcomes(&cloud->work->likelihood, points_row(sites, s)) == 0)
            return false;
    return true;
}

static bool same_points(const Points *a, const Points *b) {
    return a->count == b->count && memcmp(a->values, b->values, a->count * (size_t)a->dimension * sizeof(double)) == 0;
}

/* Rows of listed outcomes do not depend on the truth, so they last from one experiment to the next. */
void cloud_set_survey(Posterior *posterior, const Survey *survey) {
    Cloud *cloud = (Cloud *)posterior;
    Workspace *work = cloud->work;
    cloud->survey = survey;
    if (!cloud->owns_work)
        return;
    bool lasting = survey->sites_last && all_listed(cloud, &survey->sites);
    if (lasting && work->survey_tables)
        return;
    tables_free(work->survey_tables);
    work->locations_owner = NULL;
    bool shared = lasting && same_points(&survey->sites, &posterior->scene->candidates);
    work->survey_tables = shared ? candidate_tables(cloud) : tables_new(cloud, survey->sites, survey);
}

void cloud_survey_log_predictive(Posterior *posterior, double *log_predictive) {
    Cloud *cloud = (Cloud *)posterior;
    const Survey *survey = cloud->survey;
    for (size_t s = 0; s < survey->sites.count && !failed(posterior->scene->failure); s++) {
        Table *table = tables_at(cloud, cloud->work->survey_tables, s);
        const Outcomes *outcomes = &survey->outcomes[s];
        for (size_t k = 0; k < outcomes->count; k++)
            log_predictive[survey->first_outcome[s] + k] =
                table_log_predictive(cloud, table, k, outcomes->values[k], outcomes->weights[k]);
    }
}

void cloud_survey_means(Posterior *posterior, double *means) {
    Cloud *cloud = (Cloud *)posterior;
    const Points *sites = &cloud->survey->sites;
    if (affine_predictive_means(cloud, sites, means))
        return;
    for (size_t s = 0; s < sites->count && !failed(posterior->scene->failure); s++) {
        Table *table = tables_at(cloud, cloud->work->survey_tables, s);
        means[s] = table->listed > 0 ? 0 : table_mean_moments(cloud, table).first;
        for (int k = 1; k < table->listed; k++)
            means[s] += k * table_chance(cloud, table, k);
        /* A mean beyond single precision, at an item of no weight, spoils its row. */
        if (!isfinite(means[s]))
            cloud_predictive_means(posterior, &(Points){1, sites->dimension, table->x}, &means[s]);
    }
}

void cloud_add_fits(Cloud *cloud, double *fits) {
    Likelihood *likelihood = &cloud->work->likelihood;
    const Survey *survey = cloud->survey;
    for (size_t s = 0; s < survey->sites.count; s++) {
        Outcomes outcomes = survey->outcomes[s];
        outcomes.weights = survey->joint_weights + survey->first_outcome[s];
        outcomes.total = survey->site_weights[s];
        Sweep sweep = sweep_begin(likelihood, cloud->positions, weights_everything(&cloud->weights),
                                  points_row(&survey->sites, s));
        while (sweep_next(&sweep))
            likelihood->family->block_add_log_likelihood(&sweep.block, &outcomes, fits + sweep.start);
    }
}

static void find_fits(Cloud *cloud) {
    const Weights *weights = &cloud->weights;
    if (!cloud->fits)
        cloud->fits = ARENA_NEW(&cloud->arena, double, weights->count);
    memset(cloud->fits, 0, weights->count * sizeof(double));
    cloud->add_fits(cloud, cloud->fits);
    cloud->fits_finite = isfinite(weights->kernels->range(weights->count, cloud->fits).least);
    cloud->fits_epoch = cloud->epoch;
}

double cloud_randomized_risk(Posterior *posterior) {
    Cloud *cloud = (Cloud *)posterior;
    if (cloud->fits_epoch != cloud->epoch)
        find_fits(cloud);
    return -weights_mean_log(&cloud->weights, cloud->fits, cloud->fits_finite);
}
