#include "measure/risks.h"

#include <math.h>

static double *room_for(const TestSet *test_set, RiskScratch *scratch) {
    return scratch->values =
               reserve(scratch->values, &scratch->capacity, test_set_outcome_count(test_set), sizeof(double));
}

static bool has_normal_tails(const Family *family) {
    for (int p = 0; p < family->part_count; p++)
        if (!has_normal_tails(family->parts[p].family))
            return false;
    return family->gaussian || family->part_count > 0;
}

/* A finite mixture of normals loses without bound to tails of infinite variance, which no rule's nodes would show. */
static bool diverges(const Model *model, const TestSet *test_set) {
    bool heavy = false, normal = model_process_count(model) > 0;
    for (int m = 0; m < model_process_count(model); m++)
        normal &= has_normal_tails(model_process(model, m)->family);
    for (size_t s = 0; normal && s < test_set->sites.count; s++)
        heavy |= !isfinite(test_set->outcomes[s].variance);
    return heavy;
}

double log_risk(Posterior *posterior, const TestSet *test_set, RiskScratch *scratch) {
    if (posterior->scoring->risk)
        return posterior->scoring->risk(posterior);
    if (diverges(posterior->model, test_set))
        return INFINITY;
    double *log_predictive = room_for(test_set, scratch);
    posterior->scoring->log_predictive(posterior, log_predictive);
    return 0 -
           posterior->setup->kernels->dot(test_set_outcome_count(test_set), test_set->joint_weights, log_predictive);
}

double squared_risk(Posterior *posterior, const TestSet *test_set, RiskScratch *scratch) {
    double *means = room_for(test_set, scratch), sum = 0;
    posterior->scoring->means(posterior, means);
    for (size_t s = 0; s < test_set->sites.count; s++) {
        double miss = test_set->outcomes[s].mean - means[s];
        sum += test_set->site_weights[s] * (miss * miss + test_set->outcomes[s].variance);
    }
    return sum;
}
