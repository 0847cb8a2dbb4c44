#include "posterior/sample/particles/tails.h"

#include <math.h>

/* What may be left wrong: this share of the mean surprise of the truth's outcomes, and this many nats. */
#define RELATIVE_TOLERANCE 0.005
#define ABSOLUTE_TOLERANCE 1e-4

typedef struct {
    const TailSource *source;
    const TestSet *test_set;
    double log_share;
    const double *whole, *own;
    double *ceilings; /* by site */
    double depth;     /* how far below the ceiling ENOUGH_SUPPORT particles leave a log predictive */
} Audit;

static double ceiling_of(const Audit *audit, size_t site, size_t outcome) {
    bool positive = audit->source->particles->likelihood->family->positive;
    return audit->ceilings[site] - (positive ? log(audit->test_set->values[outcome]) : 0);
}

/* How much the risk would fall, at most, if an outcome's own log predictive rose to this. */
static double stake(const Audit *audit, size_t outcome, double log_predictive) {
    if (!(log_predictive > audit->own[outcome]) || audit->test_set->joint_weights[outcome] == 0)
        return 0;
    double lead = audit->log_share + log_predictive - audit->whole[outcome];
    double gain = log_predictive - audit->own[outcome];
    if (lead < gain)
        gain = fmin(fmax(lead, 0) + exp(-fabs(lead)), gain);
    return audit->test_set->joint_weights[outcome] * gain;
}

/* The stake below which an outcome is left alone; INFINITY if all may be. */
static double least_stake(const Audit *audit) {
    const TestSet *test_set = audit->test_set;
    double mean_surprise = 0, total = 0, suspects = 0;
    for (size_t s = 0; s < test_set->sites.count; s++) {
        for (size_t k = test_set->first_outcome[s]; k < test_set->first_outcome[s + 1]; k++) {
            double ceiling = ceiling_of(audit, s, k), surprise = ceiling - audit->whole[k];
            double own = stake(audit, k, ceiling - audit->depth);
            if (surprise > 0 && isfinite(surprise))
                mean_surprise += test_set->joint_weights[k] * surprise;
            total += own;
            suspects += own > 0;
        }
    }
    double tolerance = ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * mean_surprise;
    return total > tolerance ? tolerance / suspects : INFINITY;
}

static void mend_outcome(TailSampler *sampler, const Audit *audit, size_t site, size_t outcome, double least,
                         double *own) {
    const double *x = points_row(&audit->test_set->sites, site);
    double y = audit->test_set->values[outcome];
    if (!isfinite(own[outcome]) || stake(audit, outcome, own[outcome] + tail_sampler_shortfall(sampler, x, y)) > least)
        own[outcome] = tail_sampler_log_predictive(sampler, x, y, own[outcome]);
}

void tails_mend(TailSampler *sampler, const TailSource *source, const TestSet *test_set, double log_share,
                const double *whole, double *own, double *ceilings) {
    const Weights *weights = source->weights;
    Audit audit = {
        source, test_set, log_share, whole, own, ceilings, .depth = log(weights->effective / ENOUGH_SUPPORT)};
    size_t sites = test_set->sites.count, most_outcomes = 0;
    for (size_t s = 0; s < sites; s++)
        ceilings[s] = log_density_ceiling(source->particles, weights, points_row(&test_set->sites, s));
    double least = least_stake(&audit);
    if (isinf(least))
        return;
    tail_sampler_begin(sampler, source);
    for (size_t s = 0; s < sites; s++)
        most_outcomes = larger(most_outcomes, test_set->outcomes[s].count);
    /* To and fro along the sites, one rank of outcome at a time, so that each is much like the one before. */
    for (size_t rank = 0; rank < most_outcomes; rank++) {
        for (size_t along = 0; along < sites; along++) {
            size_t s = rank % 2 == 0 ? along : sites - 1 - along, k = test_set->first_outcome[s] + rank;
            if (k < test_set->first_outcome[s + 1] && stake(&audit, k, ceiling_of(&audit, s, k) - audit.depth) > least)
                mend_outcome(sampler, &audit, s, k, least, own);
        }
    }
}
