#include "design/focused/normal_bound.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

/* Of the mean of y within a group, in sds. The last two are central. */
typedef struct {
    double mean, variance, fourth;
} GroupMoments;

static GroupMoments moments_of(const Groups *groups, size_t group, const double *means, double sd) {
    Run run = groups->runs[group];
    const float *weights = groups->weights;
    double share = 1 / groups->masses[group], unit = 1 / sd, offset = 0, variance = 0, fourth = 0;
    for (size_t i = run.start; i < run.start + run.count; i++)
        offset += weights[i] * (means[i] - means[run.start]);
    double mean = means[run.start] + share * offset;
    for (size_t i = run.start; i < run.start + run.count; i++) {
        double deviation = unit * (means[i] - mean), square = deviation * deviation;
        variance += weights[i] * square;
        fourth += weights[i] * square * square;
    }
    return (GroupMoments){unit * mean, share * variance, share * fourth};
}

/* The least that y says of the mean within the group. That is half the integral of the mean's least squared error over
 * signal-to-noise ratios from 0 to 1 (the I-MMSE relation), and the error falls from the variance no faster
 * than the fourth moment. */
static double least_within(GroupMoments moments) {
    if (moments.fourth <= moments.variance)
        return moments.variance / 2 - moments.fourth / 4;
    return moments.variance * moments.variance / (4 * moments.fourth);
}

double normal_bound(const Groups *groups, Likelihood *likelihood, const double *x, double *means) {
    double sd = likelihood_known_sd(likelihood, x);
    if (!(sd > 0))
        return INFINITY;
    Sweep sweep = sweep_begin(likelihood, &groups->positions, (Runs){groups->runs, groups->count}, x);
    /* An invalid mean gives no bound, and is reported where the information itself is found. */
    for (sweep.unchecked = true; sweep_next(&sweep);)
        memcpy(means + sweep.start, sweep.block.arguments[0].values, sweep.block.count * sizeof *means);

    size_t heaviest = gsl_stats_max_index(groups->masses, 1, groups->count);
    GroupMoments centre = moments_of(groups, heaviest, means, sd);
    double shift = 0, squares = 0, within = 0, from_heaviest = 0;
    for (size_t g = 0; g < groups->count; g++) {
        GroupMoments own = g == heaviest ? centre : moments_of(groups, g, means, sd);
        double mass = groups->masses[g], gap = own.mean - centre.mean;
        shift += mass * gap;
        squares += mass * (gap * gap + own.variance);
        within += mass * least_within(own);
        if (g != heaviest)
            from_heaviest += mass * (gap * gap + own.variance + centre.variance) / 2;
    }
    /* No y has more entropy than the normal one of its variance. Where one group is all but certain, it is closer to
     * take the others' divergences from that one, which are at most those between pairs of their items. */
    double bound = fmin(0.5 * log1p(squares - shift * shift) - within, from_heaviest);
    return isfinite(squares + within) ? bound : INFINITY;
}
