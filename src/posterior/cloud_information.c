/* The mutual information between y and a cloud's parameters, and cheap upper bounds on it. */
#include <math.h>
#include <string.h>

#include "posterior/affine.h"
#include "posterior/sketch.h"
#include "posterior/tables.h"
#include "stats/entropy.h"

static void condense(Cloud *cloud, const double *x, Mixture *mixture) {
    Workspace *work = cloud->work;
    Weights *weights = &cloud->weights;
    for (Sweep sweep = sweep_begin(&work->likelihood, cloud->positions, weights_live(weights), x); sweep_next(&sweep);)
        condenser_add(work->condenser, &sweep.block, weights->values + sweep.start, 1 / weights->total, mixture);
    condenser_flush(work->condenser, mixture);
}

static double mixture_information(Cloud *cloud, const double *x) {
    Mixture *mixture = &cloud->work->mixture;
    mixture->count = 0;
    condense(cloud, x, mixture);
    Entropies entropies = mixture_entropies(mixture, cloud->weights.kernels);
    return mixture->count > 1 ? fmax(entropies.whole - entropies.given_component, 0) : 0;
}

static double listed_entropy_of(Cloud *cloud, Table *table) {
    if (cloud_is_coin(cloud))
        return coin_entropy(table_rare_chance(cloud, table));
    double entropy = 0;
    for (int k = 0; k < table->listed; k++)
        entropy += surprise(table_chance(cloud, table, k));
    return entropy;
}

double cloud_information(Posterior *posterior, const double *x) {
    Cloud *cloud = (Cloud *)posterior;
    Table *table = table_of_site(cloud, (Site){x, NO_CANDIDATE});
    if (table->listed == 0)
        return mixture_information(cloud, x);
    return fmax(listed_entropy_of(cloud, table) - table_mean_entropy(cloud, table), 0);
}

void cloud_forecast(Posterior *posterior, Site site, Mixture *mixture) {
    Cloud *cloud = (Cloud *)posterior;
    Table *table = table_of_site(cloud, site);
    if (table->listed == 0)
        condense(cloud, site.x, mixture);
    for (int k = 0; k < table->listed; k++)
        mixture_add(mixture, (Component){.arguments = {k}, .weight = table_chance(cloud, table, k)});
}

/* A bound that holds under any weights and needs no row, or infinity. */
static double standing_bound(Cloud *cloud, Table *table) {
    if (!cloud_is_coin(cloud))
        return INFINITY;
    double chance = table_rare_chance_bound(cloud, table);
    return chance < 0.01 ? coin_entropy(chance) : INFINITY;
}

/* No distribution has more entropy than the normal one of its variance. */
static double gaussian_bound(Cloud *cloud, Table *table) {
    if (cloud->work->likelihood.family->kind != FAMILY_NORMAL)
        return INFINITY;
    Sums noise = table_noise(cloud, table);
    double bound = 0.5 * log(noise.first + table_mean_moments(cloud, table).second) - noise.second;
    return noise.first > 1e-30 && !isnan(bound) ? bound + 1e-6 : INFINITY;
}

/* Widens a value by more than its error, so that it can serve as a bound. */
static double padded(double information) {
    return information * (1 + 1e-4) + 1e-6;
}

static bool is_sketched(const Cloud *cloud) {
    return cloud->stands_still && cloud_is_coin(cloud);
}

static double first_bound(Cloud *cloud, Table *table) {
    double standing = standing_bound(cloud, table);
    if (standing < 1e-3 || (is_sketched(cloud) && table->kept))
        return fmin(standing, padded(M_LN2));
    return padded(table->listed > 0 ? listed_entropy_of(cloud, table) : gaussian_bound(cloud, table));
}

bool cloud_information_bounds(Posterior *posterior, double *bounds) {
    Cloud *cloud = (Cloud *)posterior;
    size_t count = posterior->scene->candidates.count;
    if (affine_information_bounds(cloud, bounds)) {
        posterior->scene->kernels->scale_shift(count, bounds, 1 + 1e-4, 1e-12, bounds);
        return false;
    }
    if (!cloud->bounds)
        cloud->bounds = ARENA_NEW(&cloud->arena, double, count);
    for (size_t c = 0; cloud->bounds_epoch != cloud->epoch && c < count && !failed(posterior->scene->failure); c++)
        cloud->bounds[c] = first_bound(cloud, tables_at(cloud, candidate_tables(cloud), c));
    cloud->bounds_epoch = cloud->epoch;
    if (is_sketched(cloud) && !failed(posterior->scene->failure))
        sketch_tighten_bounds(cloud);
    memcpy(bounds, cloud->bounds, count * sizeof *bounds);
    return false;
}

/* Tries ever closer bounds, and stops at the first that loses. */
static double information_or_bound(Cloud *cloud, Table *table, double to_beat) {
    double bound = standing_bound(cloud, table);
    if (bound < to_beat)
        return bound;
    if (table->listed == 0) {
        bound = to_beat > 0 ? gaussian_bound(cloud, table) * (1 + 1e-4) : INFINITY;
        return bound < to_beat ? bound : mixture_information(cloud, table->x);
    }
    bound = listed_entropy_of(cloud, table);
    return bound < to_beat ? bound : fmax(bound - table_mean_entropy(cloud, table), 0);
}

double cloud_candidate_information(Posterior *posterior, size_t candidate, double to_beat) {
    Cloud *cloud = (Cloud *)posterior;
    if (cloud->work->affine)
        return mixture_information(cloud, points_row(&posterior->scene->candidates, candidate));
    double information = information_or_bound(cloud, tables_at(cloud, candidate_tables(cloud), candidate), to_beat);
    if (cloud->bounds_epoch == cloud->epoch)
        cloud->bounds[candidate] = padded(information);
    return information;
}
