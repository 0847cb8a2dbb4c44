/* What follows from a family's descriptor, whatever the family. */
#include <float.h>

#include "family/shared.h"

double response_log_likelihood(Response response, const Outcomes *outcomes) {
    const Family *family = response.family;
    if (family->gaussian) {
        double sd = response.arguments[1];
        return outcomes->total * (family->log_density(response, outcomes->mean) - outcomes->variance / (2 * sd * sd));
    }
    double sum = 0;
    for (size_t k = 0; k < outcomes->count; k++)
        sum += outcomes->weights[k] * family->log_density(response, outcomes->values[k]);
    return sum;
}

double response_log_jacobian(const Family *family, double y) {
    return family->positive ? log(y) : 0;
}

double response_log_peak(Response response) {
    const Family *family = response.family;
    if (family->log_peak)
        return family->log_peak(response);
    if (family->discrete)
        return 0;
    double median = family->transform(response, 0.5);
    return family->log_density(response, median) + response_log_jacobian(family, median);
}

double response_heaviness(Response response) {
    return response.family->heaviness ? response.family->heaviness(response) : 0;
}

bool family_counts_trials(const Family *family) {
    for (int p = 0; p < family->part_count; p++)
        if (family_counts_trials(family->parts[p].family))
            return true;
    return family->counts_trials;
}

bool family_has_normal_tails(const Family *family) {
    for (int p = 0; p < family->part_count; p++)
        if (!family_has_normal_tails(family->parts[p].family))
            return false;
    return family->gaussian || family->part_count > 0;
}

Range response_range(Response response) {
    const Family *family = response.family;
    if (family->discrete) {
        double greatest = family->greatest ? family->greatest(response) : INFINITY;
        return (Range){0, greatest >= 0 ? greatest : INFINITY};
    }
    Range range = {family->positive ? DBL_TRUE_MIN : -INFINITY, INFINITY};
    if (!family->censored)
        return range;
    const double *ends = response.arguments + response.argument_count - 2;
    return (Range){fmax(range.least, ends[0]), fmin(range.greatest, ends[1])};
}

/* A rule is dear to make, and one serves every location, and of a location-scale family every scale. */
static void fill_cache(Response response, int order, RuleCache *cache) {
    const Family *family = response.family;
    const Mixing *mixing = family->mixing;
    int kept = family->positive ? mixing->scale : mixing->shape;
    double shape = kept < 0 ? 0 : response.arguments[kept];
    if (cache->family == family && cache->order == order && cache->shape == shape)
        return;
    double standard[3] = {shape, shape, shape};
    standard[mixing->location] = 0;
    standard[mixing->scale] = family->positive ? shape : 1;
    cache->family = family;
    cache->order = order;
    cache->shape = shape;
    cache->count =
        family->rule((Response){family, response.argument_count, standard}, order, cache->values, cache->weights);
}

static size_t shifted_rule(Response response, int order, RuleCache *cache, double *values, double *weights) {
    const Family *family = response.family;
    double location = response.arguments[family->mixing->location], scale = response.arguments[family->mixing->scale];
    if (scale == 0) {
        values[0] = family->transform(response, 0.5);
        weights[0] = 1;
        return 1;
    }
    fill_cache(response, order, cache);
    double factor = family->positive ? exp(location) : scale;
    for (size_t k = 0; k < cache->count; k++) {
        values[k] = family->positive ? fmax(factor * cache->values[k], DBL_MIN) : location + factor * cache->values[k];
        weights[k] = cache->weights[k];
    }
    return cache->count;
}

Outcomes response_outcomes(Response response, int order, RuleCache *cache, double *values, double *weights) {
    const Family *family = response.family;
    Outcomes outcomes = {.values = values, .weights = weights, .total = 1};
    if (family->location_scale || (family->positive && family->mixing))
        outcomes.count = shifted_rule(response, order, cache, values, weights);
    else
        outcomes.count = family->rule(response, order, values, weights);
    family->moments(response, &outcomes.mean, &outcomes.variance);
    return outcomes;
}
