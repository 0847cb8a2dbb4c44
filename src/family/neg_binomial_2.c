/* neg_binomial_2(mean, dispersion): a count of variance mean + mean² / dispersion. */
#include <float.h>

#include "family/parts.h"
#include "family/shared.h"
#include "stats/quantile.h"

enum { MEAN, DISPERSION };

static const char *objection(Response response, bool in_truth) {
    double mean = response.arguments[MEAN], dispersion = response.arguments[DISPERSION];
    if (!(mean >= 0 && isfinite(mean)))
        return "the mean must be a finite number, 0 or more";
    if (!(dispersion >= DBL_MIN && isfinite(dispersion)))
        return "the dispersion must be a finite number above 0";
    if (in_truth && fmax(mean, mean / dispersion) > 1e12)
        return "the mean of a truth, and its ratio to the dispersion, must be at most 1e12";
    return NULL;
}

static double log_huge_count(double y, double mean, double dispersion) {
    double total = mean + dispersion;
    return log_binomial(y, dispersion, mean / total, dispersion / total) - log1p(y / dispersion);
}

/* Each term tends to the Poisson's as the dispersion grows. */
static double log_density(Response response, double y) {
    double mean = response.arguments[MEAN], dispersion = response.arguments[DISPERSION];
    if (!is_count(y))
        return -INFINITY;
    if (y > HUGE_COUNT)
        return log_huge_count(y, mean, dispersion);
    double events = y > 0 ? y * log(mean) + log_rising_excess(dispersion, y) - log_factorial(y) : 0;
    return events - (y + dispersion) * log1p(mean / dispersion);
}

static void moments(Response response, double *mean, double *variance) {
    *mean = response.arguments[MEAN];
    *variance = *mean * (1 + *mean / response.arguments[DISPERSION]);
}

/* The tail is geometric, and falls by a factor of e over about mean / dispersion. */
static Extent extent(Response response) {
    Extent counts = count_extent(response, INFINITY);
    double decay = response.arguments[MEAN] / response.arguments[DISPERSION];
    return (Extent){counts.from, counts.to + ceil(18 * decay), fmax(counts.resolution, decay),
                    .graded = counts.from == 0};
}

/* By inversion. Far out, where a sum would be long, the counts are a gamma variable of the same three moments. */
static double transform(Response response, double uniform) {
    enum { LONGEST_SUM = 30000 };
    double mean = response.arguments[MEAN], dispersion = response.arguments[DISPERSION];
    Extent reach = extent(response);
    double y = reach.from, chance = exp(log_density(response, y)), left = uniform - chance;
    for (int k = 0; left > 0 && y < reach.to && k < LONGEST_SUM; k++) {
        chance *= (y + dispersion) / (y + 1) * (mean / (mean + dispersion));
        left -= chance;
        y++;
    }
    if (left <= 0 || y >= reach.to)
        return y;
    double variance = mean * (1 + mean / dispersion), scale = 0.5 + mean / dispersion,
           shape = variance / (scale * scale);
    return fmax(y, round(mean + scale * (exp(gamma_log_quantile(shape, uniform, 1 - uniform)) - shape)));
}

/* The standard deviation, or where the ratio is what counts, a share of the mean. */
static double resolution(double mean, double dispersion) {
    mean += 1e-9;
    double sd = sqrt(mean * (1 + mean / dispersion));
    return sd < mean / 2 ? sd : mean / 2;
}

static void units(Response response, double *out) {
    out[MEAN] = resolution(response.arguments[MEAN], response.arguments[DISPERSION]);
    out[DISPERSION] = response.arguments[DISPERSION] / 2;
}

static int location(Response response, double *locations, double *informations) {
    double mean = response.arguments[MEAN];
    *locations = log(mean);
    *informations = mean / (1 + mean / response.arguments[DISPERSION]);
    return 1;
}

static void shift(Response response, const double *by, double *arguments) {
    copy_arguments(response, arguments)[MEAN] *= exp(*by);
}

static bool block_valid(const ResponseBlock *block) {
    return argument_within(block, MEAN, 0, DBL_MAX) && argument_within(block, DISPERSION, DBL_MIN, DBL_MAX);
}

/* sums += weight × log_rising_excess(dispersion, y), but for the Stirling error of the dispersion. */
static void add_rising(const ResponseBlock *block, double y, double weight, double *sums) {
    const Kernels *kernels = block->kernels;
    const double *dispersions = block->arguments[DISPERSION].values;
    double raised[BLOCK], logs[BLOCK];
    fill_block(block, y, logs);
    kernels->divide(block->count, logs, dispersions, logs);
    kernels->log1p(block->count, logs, logs);
    kernels->scale_shift(block->count, dispersions, weight, weight * (y - 0.5), raised);
    kernels->multiply_add(block->count, raised, logs, sums, sums);
    kernels->scale_shift(block->count, dispersions, 1, y, raised);
    stirling_errors(kernels, block->count, raised, raised);
    kernels->scale_shift(block->count, raised, weight, -weight * y, raised);
    kernels->add(block->count, sums, raised, sums);
}

static void block_add_log_likelihood(const ResponseBlock *block, const Outcomes *outcomes, double *sums) {
    const Kernels *kernels = block->kernels;
    const Column *dispersions = &block->arguments[DISPERSION];
    if (outcomes->mean > HUGE_COUNT) {
        add_each_item(block, outcomes, sums);
        return;
    }
    double events = 0, risen = 0, base = 0, logs[BLOCK], powers[BLOCK];
    for (size_t k = 0; k < outcomes->count; k++) {
        double y = outcomes->values[k], weight = outcomes->weights[k];
        events += weight * y;
        base -= is_count(y) ? weight * log_factorial(y) : INFINITY;
        if (y > 0 && dispersions->uniform) {
            base += weight * log_rising_excess(dispersions->values[0], y);
        } else if (y > 0) {
            add_rising(block, y, weight, sums);
            risen += weight;
        }
    }
    if (risen > 0) {
        stirling_errors(kernels, block->count, dispersions->values, logs);
        kernels->accumulate(block->count, logs, -risen, sums);
    }
    kernels->divide(block->count, block->arguments[MEAN].values, dispersions->values, logs);
    kernels->log1p(block->count, logs, logs);
    kernels->scale_shift(block->count, dispersions->values, -outcomes->total, -events, powers);
    kernels->multiply_add(block->count, powers, logs, sums, sums);
    kernels->scale_shift(block->count, sums, 1, base, sums);
    add_log_chance(block, block->arguments[MEAN].values, false, events, sums);
    spoil_invalid(block, sums);
}

static void block_resolution(const ResponseBlock *block, double *out) {
    for (size_t i = 0; i < block->count; i++)
        out[i] = resolution(block->arguments[MEAN].values[i], block->arguments[DISPERSION].values[i]);
}

static double log_base(Response response, double y) {
    return poisson_family.mixing->log_base(response, y);
}

/* From one count to the next takes a logarithm, and a jump takes Stirling's series as well. */
static void log_densities(Response response, const Kernels *kernels, size_t count, const double *y, double *out) {
    double mean = fmax(response.arguments[MEAN], 1e-300), dispersion = response.arguments[DISPERSION];
    double shrinkage = log1p(mean / dispersion), slope = log(mean) - shrinkage, own = stirling_error(dispersion);
    kernels->scale_shift(count, y, 1 / dispersion, 0, out);
    kernels->log1p(count, out, out);
    double rising = 0, step = 0;
    for (size_t k = 0; k < count; k++) {
        if (k > 0 && y[k] == y[k - 1] + 1)
            rising += step;
        else
            rising = (dispersion + y[k] - 0.5) * out[k] - y[k] + stirling_error(dispersion + y[k]) - own;
        step = out[k];
        out[k] =
            y[k] > HUGE_COUNT ? log_huge_count(y[k], mean, dispersion) : rising + y[k] * slope - dispersion * shrinkage;
    }
}

static const Mixing mixing = {.location = MEAN,
                              .scale = DISPERSION,
                              .shape = -1,
                              .locations = {0, DBL_MAX},
                              .extent = extent,
                              .block_resolution = block_resolution,
                              .log_base = log_base,
                              .log_densities = log_densities};

const Family neg_binomial_2_family = {
    .name = "neg_binomial_2",
    .discrete = true,
    .mean_node = first_argument_node,
    .objection = objection,
    .log_density = log_density,
    .transform = transform,
    .moments = moments,
    .entropy = entropy_by_rule,
    .rule = rule_of_parts,
    .units = units,
    .location = location,
    .shift = shift,
    .block_valid = block_valid,
    .block_log_density = log_density_as_likelihood,
    .block_add_log_likelihood = block_add_log_likelihood,
    .block_mean = copy_first_argument,
    .mixing = &mixing,
};
