#include "measure/risks.h"

#include <math.h>

static double *room_for(const Survey *survey, RiskScratch *scratch) {
    return scratch->values = reserve(scratch->values, &scratch->capacity, survey_outcome_count(survey), sizeof(double));
}

/* A finite mixture of normals loses without bound to tails of infinite variance, which no rule's nodes would show. */
static bool diverges(const Model *model, const Survey *survey) {
    bool heavy = false, normal = model_process_count(model) > 0;
    for (int m = 0; m < model_process_count(model); m++)
        normal &= model_process(model, m)->family == FAMILY_NORMAL;
    for (size_t s = 0; normal && s < survey->sites.count; s++)
        heavy |= !isfinite(survey->outcomes[s].variance);
    return heavy;
}

double log_risk(Posterior *posterior, const Survey *survey, RiskScratch *scratch) {
    if (posterior->type->risk)
        return posterior->type->risk(posterior);
    if (diverges(posterior->model, survey))
        return INFINITY;
    double *log_predictive = room_for(survey, scratch);
    posterior->type->survey_log_predictive(posterior, log_predictive);
    return 0 - posterior->scene->kernels->dot(survey_outcome_count(survey), survey->joint_weights, log_predictive);
}

double squared_risk(Posterior *posterior, const Survey *survey, RiskScratch *scratch) {
    double *means = room_for(survey, scratch), sum = 0;
    posterior->type->survey_means(posterior, means);
    for (size_t s = 0; s < survey->sites.count; s++) {
        double miss = survey->outcomes[s].mean - means[s];
        sum += survey->site_weights[s] * (miss * miss + survey->outcomes[s].variance);
    }
    return sum;
}
