#include "check/residual.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

#include "family/parts.h"
#include "family/shared.h"

/* Scores beyond this are one outcome, since no posterior knows its tails that far. */
static const double GREATEST_SCORE = 7;
/* A narrower interval is taken for a point. */
static const double NARROWEST = 1e-4;

enum { STRIDES_PER_DEVIATION = 16, MOST_STRIDES = 4000 };

/* Sums the tail that lies away from the mean. A wide distribution is summed in strides, by the midpoint rule. */
static Split split_of_count(Response response, double y) {
    if (y > response_range(response).greatest)
        return (Split){1, 0, 0};
    double mean = 0, variance = 0, tail = 0, at = exp(response.family->log_density(response, y));
    response.family->moments(response, &mean, &variance);
    double direction = y >= mean ? 1 : -1, reached = y, greatest = response_range(response).greatest;
    for (int n = 0; n < MOST_STRIDES; n++) {
        double half = floor(fmin(sqrt(variance), reached) / (2 * STRIDES_PER_DEVIATION));
        double middle = reached + direction * (half + 1);
        double term =
            middle < 0 || middle > greatest ? 0 : (2 * half + 1) * exp(response.family->log_density(response, middle));
        tail += term;
        reached = middle + direction * half;
        if (middle < 0 || middle > greatest || (!response.family->unordered && !(term > 1e-7 * tail)))
            break;
    }
    double rest = fmax(1 - tail - at, 0);
    return direction > 0 ? (Split){rest, at, tail} : (Split){tail, at, rest};
}

/* Of a response that has no parts, but may be censored at the ends. */
static void add_plain(Split *sum, Response response, const Range *ends, double weight, double y) {
    const Tails *tails = response.family->tails;
    Split own = {0};
    if (response.family->discrete) {
        own = split_of_count(response, y);
    } else {
        own.below = exp(tails->log_tail(response, y, false));
        own.above = own.below < 0.99 ? 1 - own.below : exp(tails->log_tail(response, y, true));
    }
    if (ends && y <= ends->least)
        own = (Split){0, own.below, own.above};
    else if (ends && y >= ends->greatest)
        own = (Split){own.below, own.above, 0};
    *sum = (Split){sum->below + weight * own.below, sum->at + weight * own.at, sum->above + weight * own.above};
}

Split split_of_mixture(const Mixture *predictive, double y) {
    Split sum = {0};
    for (const Component *at = predictive->components; at < predictive->components + predictive->count; at++) {
        if (!at->family)
            *(at->arguments[0] < y ? &sum.below : at->arguments[0] > y ? &sum.above : &sum.at) += at->weight;
        else if (at->weight > 0)
            add_plain(&sum, (Response){at->family, LENGTH(at->arguments), at->arguments},
                      predictive->censored ? &predictive->ends : NULL, at->weight, y);
    }
    return sum;
}

void split_add_response(Split *chances, Response response, double weight, double y) {
    Parts parts = {0};
    parts_add(&parts, response, weight);
    for (const Part *part = parts.parts; part < parts.parts + parts.count; part++)
        add_plain(chances, part->response, parts.censored ? &parts.ends : NULL, part->weight, y);
}

static double score_between(double below, double above) {
    double total = below + above;
    return below < above ? gsl_cdf_ugaussian_Pinv(below / total) : gsl_cdf_ugaussian_Qinv(above / total);
}

Residual residual_of(Split sum) {
    double low = score_between(sum.below, sum.at + sum.above);
    double high = sum.at == 0 ? low : score_between(sum.below + sum.at, sum.above);
    if (isnan(low) || isnan(high))
        return (Residual){-INFINITY, INFINITY};
    if (high - low < NARROWEST)
        low = high = (low + high) / 2;
    if (low >= GREATEST_SCORE)
        return (Residual){GREATEST_SCORE, INFINITY};
    return high <= -GREATEST_SCORE ? (Residual){-INFINITY, -GREATEST_SCORE} : (Residual){low, high};
}

/* The normal density at an end, over the chance of the interval. */
static double hazard(double end, double log_chance) {
    return isinf(end) ? 0 : exp(-end * end / 2 - log_chance) * M_2_SQRTPI / (2 * M_SQRT2);
}

ScoreMoments residual_moments(Residual residual, double mean, double sd) {
    double low = (residual.low - mean) / sd, high = (residual.high - mean) / sd;
    if (residual.low == residual.high)
        return (ScoreMoments){-low * low / 2 - log(sd), low, 0};
    /* Mirrored into the lower tail, where chances keep their digits. */
    double sign = low + high > 0 ? -1 : 1, from = sign > 0 ? low : -high, to = sign > 0 ? high : -low;
    double log_chance = log_phi(to);
    if (isfinite(from))
        log_chance += log(-expm1(log_phi(from) - log_chance));
    double at_from = hazard(from, log_chance), at_to = hazard(to, log_chance), centre = at_from - at_to;
    double squares = 1 + (isinf(from) ? 0 : from * at_from) - (isinf(to) ? 0 : to * at_to);
    return (ScoreMoments){log_chance, sign * centre, fmin(fmax(squares - centre * centre, 0), 1)};
}
