/* What families of counts have in common: sums over a range of counts that may be very long. */
#include <gsl/gsl_cdf.h>
#include <math.h>

#include "family/shared.h"

Extent count_extent(Response response, double greatest) {
    double mean = 0, variance = 0;
    response.family->moments(response, &mean, &variance);
    double sd = sqrt(variance), reach = 6.5 * sd + 7;
    return (Extent){fmax(0, floor(mean - reach)), fmin(greatest, ceil(mean + reach)), .resolution = sd};
}

/* The chances of `count` neighbouring counts, which must not pass the greatest. Of a binomial, Poisson or negative
 * binomial, the chance of y is that of y - 1 times a + b / y (Panjer, 1981). */
static void count_chances(Response response, double from, size_t count, double *chances) {
    double mean = 0, variance = 0;
    response.family->moments(response, &mean, &variance);
    size_t middle = (size_t)fmin(fmax(round(mean) - from, 0), (double)count - 1);
    /* So scaled that nothing overflows as the variance nears 0. */
    double a = variance - mean, b = mean * mean - a, y = from + (double)middle;
    chances[middle] = exp(response.family->log_density(response, y));
    for (size_t k = middle + 1; k < count; k++)
        chances[k] = variance > 1e-200 ? chances[k - 1] * ((a + b / (from + (double)k)) / variance) : 0;
    for (size_t k = middle; k > 0; k--)
        chances[k - 1] = variance > 1e-200 ? chances[k] * (variance / (a + b / (from + (double)k))) : 0;
}

double count_log_density_between(Response response, double y) {
    const Mixing *mixing = response.family->mixing;
    double log_density = 0;
    mixing->log_densities(response, kernels_for(KERNEL_SCALAR), 1, &y, &log_density);
    return log_density + mixing->log_base(response, y);
}

/* A smooth summand loses nothing that double precision can see when only every (sd / 2)th term is taken. */
static double count_spacing(Extent extent) {
    return extent.resolution < 8 ? 1 : floor(extent.resolution / 2);
}

size_t count_rule(Response response, int order, double *values, double *weights) {
    (void)order;
    Extent extent = response.family->mixing->extent(response);
    double spacing = count_spacing(extent), total = 0;
    size_t count = 0, tried = (size_t)fmin(MAX_OUTCOMES, (extent.to - extent.from) / spacing + 1);
    if (spacing == 1)
        count_chances(response, extent.from, tried, weights);
    for (size_t k = 0; k < tried; k++) {
        values[count] = extent.from + (double)k * spacing;
        weights[count] =
            spacing == 1 ? weights[k] : spacing * exp(response.family->log_density(response, values[count]));
        if (weights[count] > NEGLIGIBLE_CHANCE)
            total += weights[count++];
    }
    for (size_t k = 0; k < count; k++)
        weights[k] /= total;
    return count;
}

double count_entropy(Response response) {
    double values[MAX_OUTCOMES], weights[MAX_OUTCOMES] = {0};
    double entropy = log(count_spacing(response.family->mixing->extent(response)));
    size_t count = count_rule(response, 0, values, weights);
    for (size_t k = 0; k < count; k++)
        entropy -= weights[k] * log(weights[k]);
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
