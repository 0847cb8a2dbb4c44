#include "posterior/posterior.h"

#include <math.h>

int model_argument_width(const Model *model) {
    int width = model->kind == MODEL_NESTED ? 2 : 1;
    for (int m = 0; m < model_process_count(model); m++)
        if (model_process(model, m)->argument_count > width)
            width = model_process(model, m)->argument_count;
    return width;
}

int model_rank_limit(const Model *model) {
    if (model->kind == MODEL_NESTED)
        return model->member_count;
    return model->kind == MODEL_FORMULA ? model->process->parameter_count : 0;
}

double posterior_no_samples(Posterior *posterior) {
    (void)posterior;
    return NAN;
}

double posterior_information_at_candidate(Posterior *posterior, size_t candidate, double to_beat) {
    (void)to_beat;
    return posterior->information->at(posterior, points_row(&posterior->setup->candidates, candidate));
}

/* A finite mixture of normals loses without bound to tails of infinite variance, which no rule's nodes would show. */
static bool diverges(const Model *model, const TestSet *test_set) {
    bool heavy = false, normal = model_process_count(model) > 0;
    for (int m = 0; m < model_process_count(model); m++)
        normal &= family_has_normal_tails(model_process(model, m)->family);
    for (size_t s = 0; normal && s < test_set->sites.count; s++)
        heavy |= !isfinite(test_set->outcomes[s].variance);
    return heavy;
}

double posterior_summed_risk(Posterior *posterior, const TestSet *test_set) {
    if (diverges(posterior->model, test_set))
        return INFINITY;
    size_t count = test_set_outcome_count(test_set);
    double *log_predictive = NEW(double, count);
    posterior->scoring->log_predictive(posterior, test_set, log_predictive);
    double risk = 0 - posterior->setup->kernels->dot(count, test_set->joint_weights, log_predictive);
    deallocate(log_predictive);
    return risk;
}

double posterior_squared_risk(Posterior *posterior, const TestSet *test_set) {
    double *means = NEW(double, test_set->sites.count), sum = 0;
    posterior->scoring->means(posterior, test_set, means);
    for (size_t s = 0; s < test_set->sites.count; s++) {
        double miss = test_set->outcomes[s].mean - means[s];
        sum += test_set->site_weights[s] * (miss * miss + test_set->outcomes[s].variance);
    }
    deallocate(means);
    return sum;
}
