/* The mutual information between y and a weighted sample's parameters, and cheap upper bounds on it. */
#include <math.h>
#include <string.h>

#include "posterior/sample/affine.h"
#include "posterior/sample/tables/quantized.h"
#include "posterior/sample/tables/tables.h"
#include "stats/entropy.h"

static double mixture_information(WeightedSample *sample, Table *table) {
    Mixture *mixture = &sample->work->mixture;
    mixture->count = 0;
    table_reduce(sample, table, mixture);
    Entropies entropies = mixture_entropies(mixture, sample->weights.kernels);
    return mixture->count > 1 ? fmax(entropies.whole - entropies.given_component, 0) : 0;
}

static double listed_entropy_of(WeightedSample *sample, Table *table) {
    if (sample_is_binary(sample))
        return binary_entropy(table_rare_chance(sample, table));
    double entropy = 0;
    for (int k = 0; k < table->listed; k++)
        entropy += surprise(table_chance(sample, table, k));
    return entropy;
}

static double information_at(WeightedSample *sample, const double *x) {
    Table *table = table_of_site(sample, (Site){x, NO_CANDIDATE});
    if (table->listed == 0)
        return mixture_information(sample, table);
    return fmax(listed_entropy_of(sample, table) - table_mean_entropy(sample, table), 0);
}

double sample_information(Posterior *posterior, const double *x) {
    WeightedSample *sample = (WeightedSample *)posterior;
    size_t bytes = (size_t)posterior->setup->candidates.dimension * sizeof *x;
    bool known = sample_holds(sample, sample->best_for, sample->version);
    if (known && memcmp(sample->best_x, x, bytes) == 0)
        return sample->best_information;
    double information = information_at(sample, x);
    if ((!known || information > sample->best_information) && !failed(posterior->setup->failure)) {
        sample->best_for = sample->version;
        sample->best_information = information;
        memcpy(sample->best_x, x, bytes);
    }
    return information;
}

void sample_forecast(Posterior *posterior, Site site, Mixture *mixture) {
    WeightedSample *sample = (WeightedSample *)posterior;
    Table *table = table_of_site(sample, site);
    if (table->listed == 0)
        table_reduce(sample, table, mixture);
    for (int k = 0; k < table->listed; k++)
        mixture_add(mixture, (Component){.arguments = {k}, .weight = table_chance(sample, table, k)});
}

/* A bound that holds under any weights and needs no row, or infinity. */
static double standing_bound(WeightedSample *sample, Table *table) {
    if (!sample_is_binary(sample))
        return INFINITY;
    double chance = table_rare_chance_bound(sample, table);
    return chance < 0.01 ? binary_entropy(chance) : INFINITY;
}

/* No distribution has more entropy than the normal one of its variance. */
static double gaussian_bound(WeightedSample *sample, Table *table) {
    if (!sample->work->likelihood.family->gaussian)
        return INFINITY;
    MeanNoise noise = table_noise(sample, table);
    double bound = 0.5 * log(noise.variance + table_mean_variance(sample, table)) - noise.log_sd;
    return noise.variance > 1e-30 && !isnan(bound) ? bound + 1e-6 : INFINITY;
}

/* Widens a value by more than its error, so that it can serve as a bound. */
static double padded(double information) {
    return information * (1 + 1e-4) + 1e-6;
}

static bool is_quantized(const WeightedSample *sample) {
    return sample->stands_still && sample_is_binary(sample);
}

static double first_bound(WeightedSample *sample, Table *table) {
    double standing = standing_bound(sample, table);
    if (standing < 1e-3 || (is_quantized(sample) && table->kept))
        return fmin(standing, padded(M_LN2));
    if (sample_is_binary(sample))
        return padded(table_binary_information_bound(sample, table));
    return padded(table->listed > 0 ? listed_entropy_of(sample, table) : gaussian_bound(sample, table));
}

bool sample_information_bounds(Posterior *posterior, double *bounds) {
    WeightedSample *sample = (WeightedSample *)posterior;
    size_t count = posterior->setup->candidates.count;
    if (affine_information_bounds(sample, bounds)) {
        posterior->setup->kernels->scale_shift(count, bounds, 1 + 1e-4, 1e-12, bounds);
        return false;
    }
    if (!sample->bounds)
        sample->bounds = ARENA_NEW(&sample->arena, double, count);
    bool known = sample_holds(sample, sample->bounds_for, sample->epoch);
    for (size_t c = 0; !known && c < count && !failed(posterior->setup->failure); c++)
        sample->bounds[c] = first_bound(sample, tables_at(sample, candidate_tables(sample), c));
    sample->bounds_for = sample->epoch;
    if (is_quantized(sample) && !failed(posterior->setup->failure))
        quantized_tighten_bounds(sample);
    memcpy(bounds, sample->bounds, count * sizeof *bounds);
    return false;
}

/* Tries ever closer bounds, and stops at the first that loses. */
static double information_or_bound(WeightedSample *sample, Table *table, double to_beat) {
    double bound = standing_bound(sample, table);
    if (bound < to_beat)
        return bound;
    if (table->listed == 0) {
        bound = to_beat > 0 ? gaussian_bound(sample, table) * (1 + 1e-4) : INFINITY;
        return bound < to_beat ? bound : mixture_information(sample, table);
    }
    if (sample_is_binary(sample) && to_beat > 0) {
        bound = padded(table_binary_information_bound(sample, table));
        if (bound < to_beat)
            return bound;
    }
    bound = listed_entropy_of(sample, table);
    return bound < to_beat ? bound : fmax(bound - table_mean_entropy(sample, table), 0);
}

double sample_candidate_information(Posterior *posterior, size_t candidate, double to_beat) {
    WeightedSample *sample = (WeightedSample *)posterior;
    if (sample->work->affine)
        return sample_information(posterior, points_row(&posterior->setup->candidates, candidate));
    double information = information_or_bound(sample, tables_at(sample, candidate_tables(sample), candidate), to_beat);
    if (sample_holds(sample, sample->bounds_for, sample->epoch))
        sample->bounds[candidate] = padded(information);
    return information;
}
