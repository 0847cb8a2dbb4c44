/* Log likelihoods, found in single precision and added up in double. */
#pragma once

#include "kernels/vector/functions.h"

/* Beyond this logit, log σ(z) is z or 0 to single precision. */
#define SATURATED 17.0F

/* log(1 + exp(-size)) */
INLINE Singles softplus_rounding(Singles size) {
    static const float series[] = {0.999999971F,  -0.499995015F, 0.333192713F,   -0.248443699F, 0.191114311F,
                                   -0.136747697F, 0.078361668F,  -0.0295885074F, 0.0052534578F};
    Singles tail = keep(size < SATURATED, bounded_exp(-size));
    return tail * POLYNOMIAL(tail, series);
}

INLINE Doubles held_size(Doubles logit) {
    Doubles size = abs_doubles(logit);
    return pick_doubles(size > LOGIT_LIMIT, all_doubles(LOGIT_LIMIT), size);
}

static void add_log_logistic(size_t count, const double *z, double yes, double no, double *sums) {
    FOR_EACH_VECTOR(SINGLES, count, {
        Wide logit = load_wide(z + at, left, 0), sum = load_wide(sums + at, left, 0);
        Wide sizes = {held_size(logit.low), held_size(logit.high)};
        sum.low -= pick_doubles(logit.low < 0, all_doubles(yes), all_doubles(no)) * sizes.low;
        sum.high -= pick_doubles(logit.high < 0, all_doubles(yes), all_doubles(no)) * sizes.high;
        Singles size = narrowed(sizes);
        if (any(size < SATURATED)) {
            Wide rounding = widened(softplus_rounding(size));
            sum = (Wide){sum.low - (yes + no) * rounding.low, sum.high - (yes + no) * rounding.high};
        }
        store_wide(sums + at, left, sum);
    });
}

/* Where logits spread widely most vectors are saturated, and need no exponential. */
static void add_logit_likelihood(size_t count, const float *restrict z, float yes, float no, float base,
                                 double *restrict sums) {
    FOR_EACH_VECTOR(SINGLES, count, {
        Singles logit = load(z + at, left, 0), loss = greater(-yes * logit, no * logit);
        if (any(size_of(logit) < SATURATED))
            loss += (yes + no) * softplus_rounding(size_of(logit));
        add_to_doubles(sums + at, left, base - loss);
    });
}

static void add_chance_likelihood(size_t count, const float *restrict p, float yes, float no, float base,
                                  double *restrict sums) {
    if (yes != 0 && no != 0) {
        FOR_EACH_VECTOR(SINGLES, count, {
            Singles chance = load(p + at, left, 0.5F);
            add_to_doubles(sums + at, left, base + yes * bounded_log(chance) + no * bounded_log(1 - chance));
        });
        return;
    }
    float slope = no == 0 ? 1 : -1, start = no == 0 ? 0 : 1;
    FOR_EACH_VECTOR(
        SINGLES, count,
        add_to_doubles(sums + at, left, base + (yes + no) * bounded_log(slope * load(p + at, left, 0.5F) + start)));
}

static void add_parabola_single(size_t count, const float *restrict a, double centre, double scale, double shift,
                                double *restrict sums) {
    FOR_EACH_VECTOR(SINGLES, count, {
        Wide value = widened(load(a + at, left, 0)), sum = load_wide(sums + at, left, 0);
        Doubles low = value.low - centre, high = value.high - centre;
        store_wide(sums + at, left,
                   (Wide){scale * low * low + shift + sum.low, scale * high * high + shift + sum.high});
    });
}

static void fill_likelihoods(Kernels *kernels) {
    kernels->likelihoods.add_log_logistic = add_log_logistic;
    kernels->likelihoods.add_logit_likelihood = add_logit_likelihood;
    kernels->likelihoods.add_chance_likelihood = add_chance_likelihood;
    kernels->likelihoods.add_parabola_single = add_parabola_single;
}
