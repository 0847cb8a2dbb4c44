#include "measure/misfit/random_function.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <string.h>

enum { COSINES_FOR_ONE_INPUT = 32, COSINES_FOR_SEVERAL = 256 };

/* Past this frequency the kernel's spectrum holds a share of 2e-10. */
static const double HIGHEST_FREQUENCY = 6.4;

LengthScales length_scales(Rule target, double deviations) {
    LengthScales scales = {0};
    for (int input = 0; input < target.points.dimension; input++) {
        double mean = 0, variance = 0;
        rule_moments(&target, input, &mean, &variance);
        if (!isnormal(variance))
            continue;
        scales.inputs[scales.count] = input;
        scales.means[scales.count] = mean;
        scales.lengths[scales.count++] = deviations * sqrt(variance);
    }
    return scales;
}

RandomFunction random_function_make(const LengthScales *scales, Arena *arena) {
    size_t count = scales->count > 1 ? COSINES_FOR_SEVERAL : COSINES_FOR_ONE_INPUT;
    return (RandomFunction){.scales = scales,
                            .count = count,
                            .amplitudes = ARENA_NEW(arena, double, count),
                            .phases = ARENA_NEW(arena, double, count),
                            .frequencies = ARENA_NEW(arena, double, count *(size_t)scales->count)};
}

/* Evenly spaced frequencies, each weighted by the spectrum, always include the rare high ones. Those are all that is
 * left once a flexible truth's own directions are taken out. */
static void space_frequencies(RandomFunction *function, Stream *stream) {
    double spacing = HIGHEST_FREQUENCY / (double)function->count, offset = stream_uniform(stream);
    for (size_t k = 0; k < function->count; k++) {
        function->frequencies[k] = spacing * ((double)k + offset);
        function->amplitudes[k] *= sqrt(2 * spacing * gsl_ran_ugaussian_pdf(function->frequencies[k]));
    }
}

static void sample_frequencies(RandomFunction *function, Stream *stream) {
    gsl_rng generator = stream_generator(stream);
    for (size_t i = 0; i < function->count * (size_t)function->scales->count; i++)
        function->frequencies[i] = gsl_ran_ugaussian(&generator);
    for (size_t k = 0; k < function->count; k++)
        function->amplitudes[k] /= sqrt((double)function->count);
}

void random_function_draw(RandomFunction *function, Stream *stream) {
    for (size_t k = 0; k < function->count; k++) {
        function->amplitudes[k] = sqrt(-2 * log(stream_uniform(stream)));
        function->phases[k] = 2 * M_PI * stream_uniform(stream);
    }
    if (function->scales->count == 1)
        space_frequencies(function, stream);
    else
        sample_frequencies(function, stream);
}

double random_function_at(const RandomFunction *function, const Kernels *kernels, const double *x) {
    const LengthScales *scales = function->scales;
    double angles[COSINES_FOR_SEVERAL];
    memcpy(angles, function->phases, function->count * sizeof *angles);
    for (int i = 0; i < scales->count; i++)
        kernels->accumulate(function->count, function->frequencies + (size_t)i * function->count,
                            (x[scales->inputs[i]] - scales->means[i]) / scales->lengths[i], angles);
    kernels->cos(function->count, angles, angles);
    return kernels->dot(function->count, function->amplitudes, angles);
}
