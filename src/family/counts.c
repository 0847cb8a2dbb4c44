/* What the binomial and the Poisson have in common: sums over a range of counts that may be very long. */
#include <gsl/gsl_cdf.h>
#include <math.h>

#include "family/shared.h"

Extent count_extent(Response response, double greatest) {
    double mean = 0, variance = 0;
    response.family->moments(response, &mean, &variance);
    double sd = sqrt(variance), reach = 6.5 * sd + 7;
    return (Extent){fmax(0, floor(mean - reach)), fmin(greatest, ceil(mean + reach)), sd, 0};
}

/* A smooth summand loses nothing that double precision can see when only every (sd / 2)th term is taken. */
size_t count_rule(Response response, int order, double *values, double *weights) {
    (void)order;
    Extent extent = response.family->mixing->extent(response);
    double stride = extent.resolution < 8 ? 1 : floor(extent.resolution / 2), total = 0;
    size_t count = 0;
    for (int k = 0; k < MAX_OUTCOMES && extent.from + k * stride <= extent.to; k++) {
        values[count] = extent.from + k * stride;
        weights[count] = stride * exp(response.family->log_density(response, values[count]));
        if (weights[count] > NEGLIGIBLE_CHANCE)
            total += weights[count++];
    }
    for (size_t k = 0; k < count; k++)
        weights[k] /= total;
    return count;
}

double count_entropy(Response response) {
    double values[MAX_OUTCOMES], weights[MAX_OUTCOMES], entropy = 0;
    size_t count = count_rule(response, 0, values, weights);
    for (size_t k = 0; k < count; k++)
        entropy -= weights[k] * response.family->log_density(response, values[k]);
    return entropy;
}

/* By inversion, so that draws under different arguments stay paired. Past a standard deviation of 1,000 the
 * Cornish-Fisher expansion is within a thousandth of a count, and saves a long sum. */
double count_transform(Response response, double uniform) {
    Extent extent = response.family->mixing->extent(response);
    if (extent.resolution > 1000) {
        double mean = 0, variance = 0, z = gsl_cdf_ugaussian_Pinv(uniform);
        response.family->moments(response, &mean, &variance);
        return round(mean + extent.resolution * z + (2 * variance / mean - 1) * (z * z - 1) / 6);
    }
    double last_possible = extent.from;
    for (int k = 0; uniform > 0 && extent.from + k <= extent.to; k++) {
        double chance = exp(response.family->log_density(response, extent.from + k));
        last_possible = chance > 0 ? extent.from + k : last_possible;
        uniform -= chance;
    }
    return last_possible;
}
