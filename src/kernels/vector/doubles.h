/* Double precision as the `Real` of functions.h and operations.h. singles.h explains the names. */
#pragma once

#include <float.h>

#include "kernels/levels.h"
#include "kernels/vector/lanes.h"

typedef double Real;
typedef Doubles Reals;
typedef DoubleMask Mask;
typedef DoubleBits Bits;

#define LANES DOUBLES
#define all all_doubles
#define pick pick_doubles
#define keep keep_doubles
#define size_of abs_doubles
#define lesser min_doubles
#define greater max_doubles
#define root_of sqrt_doubles
#define load load_doubles
#define store store_doubles

enum { FRACTION_BITS = 52, IS_SINGLE = false };
#define LEAST_NORMAL DBL_MIN
#define GREATEST_FINITE DBL_MAX
#define LEAST_EXPONENT (-708.0)
#define GREATEST_EXPONENT 709.78271289338
#define ROUNDER 0x1.8p52
#define LOG_TWO_HIGH 0x1.62e42fefa38p-1
#define LOG_TWO_LOW 0x1.ef35793c7673p-45

static const Real exp_series[] = {0.50000000000000011,    0.16666666666666669,    0.041666666666624129,
                                  0.0083333333333300615,  0.0013888888917213717,  0.00019841269863053618,
                                  2.4801521295954376e-05, 2.7557268459997064e-06, 2.7620088445409746e-07,
                                  2.510038549551032e-08};
static const Real log_series[] = {0.66666666666666696, 0.39999999999899505, 0.28571428625975487, 0.22222211134795081,
                                  0.18182889125261723, 0.15331721600556042, 0.14616449685043406};
static const Real phi_series[] = {0.18882128260393782,     0.15197416049297205,     0.096784350185567997,
                                  0.046630464490005505,    0.015099143722091453,    0.0018850472392115125,
                                  -0.00086992308039976127, -0.00040770458427171987, 3.3335971535471774e-05,
                                  5.7773535962891206e-05,  -4.7647649058806571e-07, -8.78541179313285e-06,
                                  1.7711760804666661e-07,  1.4782922722918518e-06,  -1.5280411084270289e-07,
                                  -2.530428367654891e-07,  6.124606679216282e-08,   3.7192663531538912e-08,
                                  -1.5340370673513694e-08, -3.2513630097275174e-09, 1.9017412131537385e-09};

/* AVX2 can neither shift signed 64-bit numbers nor convert them. */
INLINE Reals whole_octaves(Bits difference) {
    return (Reals)(((difference + (Bits)all(1)) >> FRACTION_BITS) + (Bits)all(ROUNDER)) - (ROUNDER + 1023);
}
