/* A draw from the Gaussian process with kernel exp(-d²/2), as a sum of cosines (the random Fourier features of Rahimi
 * and Recht 2007). Their amplitudes are Rayleigh and their phases uniform, so it is exactly Gaussian; their frequencies
 * are drawn so that on average it has that kernel. */
#pragma once

#include "kernels/kernels.h"
#include "stats/stream.h"
#include "study/target.h"

/* How distance is measured: in a multiple of each input's standard deviation under the target. */
typedef struct {
    int count; /* of the inputs that vary; the rest are left out */
    int inputs[MAX_INPUTS];
    double means[MAX_INPUTS], lengths[MAX_INPUTS];
} LengthScales;

LengthScales length_scales(Rule target, double deviations);

typedef struct {
    const LengthScales *scales;
    size_t count;
    double *amplitudes, *phases;
    double *frequencies; /* a row for each input that varies */
} RandomFunction;

RandomFunction random_function_make(const LengthScales *scales, Arena *arena);
void random_function_draw(RandomFunction *function, Stream *stream);
double random_function_at(const RandomFunction *function, const Kernels *kernels, const double *x);
