/* Single precision as the `Real` of functions.h and operations.h. The series interpolate at Chebyshev nodes. */
#pragma once

#include <float.h>

#include "kernels/levels.h"
#include "kernels/vector/lanes.h"

typedef float Real;
typedef Singles Reals;
typedef SingleMask Mask;
typedef SingleBits Bits;

#define LANES SINGLES
#define all all_singles
#define pick pick_singles
#define keep keep_singles
#define size_of abs_singles
#define lesser min_singles
#define greater max_singles
#define root_of sqrt_singles
#define load load_singles
#define store store_singles

enum { FRACTION_BITS = 23, IS_SINGLE = true };
#define LEAST_NORMAL FLT_MIN
#define GREATEST_FINITE FLT_MAX
#define LEAST_EXPONENT (-SINGLE_LOG_LIMIT)
#define GREATEST_EXPONENT SINGLE_LOG_LIMIT
/* Adding this leaves the nearest whole number in the low bits. */
#define ROUNDER 0x1.8p23F
/* The first part times a small whole number is exact. */
#define LOG_TWO_HIGH 0.693359375F
#define LOG_TWO_LOW (-2.12194440e-4F)

static const Real exp_series[] = {0.5F, 0.16666577F, 0.0416665546F, 0.00836317905F, 0.00139261836F};
static const Real log_series[] = {0.66666685F, 0.399887806F, 0.295799494F};
static const Real phi_series[] = {0.188821288F,   0.151974296F,    0.0967838783F,    0.0466273997F,  0.015107067F,
                                  0.00190031271F, -0.00091511792F, -0.000413531668F, 0.000114401128F};

/* The exponent field of a difference between the bits of two numbers, which may be negative. */
INLINE Reals whole_octaves(Bits difference) {
    return __builtin_convertvector((Mask)difference >> FRACTION_BITS, Reals);
}
