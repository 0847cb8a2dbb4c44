#include "posterior/cloud.h"

#include <math.h>
#include <stdlib.h>

#include "posterior/tables.h"

static Workspace *workspace_new(const Scene *scene, const Process *process, size_t count) {
    Workspace *work = NEW(Workspace, 1);
    work->likelihood = likelihood_make(scene, process, count, &work->arena);
    work->densities = ARENA_NEW(&work->arena, double, count);
    work->terms = ARENA_NEW(&work->arena, double, count);
    work->scratch_table = scratch_table_new(&work->arena);
    if (work->likelihood.family->block_probabilities)
        work->chances = ARENA_NEW(&work->arena, double, (size_t)MAX_LISTED_OUTCOMES *BLOCK);
    if (work->likelihood.family->mixing)
        work->condenser = condenser_new(work->likelihood.family);
    return work;
}

static void workspace_free(Workspace *work) {
    if (work->survey_tables != work->candidate_tables)
        tables_free(work->survey_tables);
    tables_free(work->candidate_tables);
    table_free(work->scratch_table);
    condenser_free(work->condenser);
    mixture_free(&work->mixture);
    likelihood_free(&work->likelihood);
    arena_free(&work->arena);
    free(work);
}

void cloud_init(Cloud *cloud, Posterior base, size_t count, Cloud *sibling) {
    *cloud = (Cloud){.posterior = base, .owns_work = !sibling, .add_fits = cloud_add_fits};
    cloud->work = sibling ? sibling->work : workspace_new(base.scene, base.model->process, count);
    cloud->weights = weights_make(count, base.scene->kernels, &cloud->arena);
}

void cloud_free(Posterior *posterior) {
    Cloud *cloud = (Cloud *)posterior;
    if (cloud->owns_work)
        workspace_free(cloud->work);
    arena_free(&cloud->arena);
    free(cloud);
}

void cloud_start_afresh(Cloud *cloud) {
    weights_make_equal(&cloud->weights);
    cloud->epoch = cloud->version = ++cloud->work->likelihood.stamps;
    cloud->ceiling = 0;
    cloud->leader = 0;
}

Assessment cloud_assess(Cloud *cloud, const double *log_densities, Range range) {
    Weights *weights = &cloud->weights;
    Assessment assessment = {0, 0, NAN};
    if (cloud->posterior.scene->condition->safebayes)
        assessment.expected_log_likelihood = weights_mean_log(weights, log_densities, isfinite(range.least));
    if (cloud->posterior.rate != 1) {
        double log_before = weights->log_total;
        weights_try(weights, log_densities, range.greatest, 1);
        assessment.log_predictive = weights->log_total - log_before;
    }
    return assessment;
}

/* Mutual information is the least, over q, of the mean divergence of each item's response from q. So where no weight
 * grows by more than some factor, neither does the information at any candidate. */
void cloud_keep(Cloud *cloud, double greatest_gain, double log_before) {
    weights_keep(&cloud->weights);
    cloud->version = ++cloud->work->likelihood.stamps;
    cloud->ceiling += greatest_gain;
    if (cloud->bounds_epoch == cloud->epoch) {
        const Scene *scene = cloud->posterior.scene;
        double growth = exp(fmin(greatest_gain - (cloud->weights.log_total - log_before), 700));
        scene->kernels->scale_shift(scene->candidates.count, cloud->bounds, growth, 0, cloud->bounds);
    }
}
