/* The table of each instruction set. Only the choice between them should look here. */
#pragma once

#include "kernels/kernels.h"

extern const Kernels scalar_kernels, avx2_kernels;

/* An infinite logit is held at this size, so that a weight of 0 can still multiply it. */
#define LOGIT_LIMIT 1e300
/* Below this chance, 1 - p has lost too many digits in single precision, and a series takes over. */
#define SMALL_CHANCE 1e-3F

/* Each instruction set's file defines a static function of every one of these names. */
#define KERNEL_TABLE(level_name)                                                                                       \
    {                                                                                                                  \
        .name = (level_name), .exp = exponential, .log = logarithm, .log1p = logarithm_1p, .sqrt = square_root,        \
        .sin = sine, .cos = cosine, .logistic = logistic, .add = add, .subtract = subtract, .multiply = multiply,      \
        .divide = divide, .power = power, .multiply_add = multiply_add, .scale_shift = scale_shift,                    \
        .scale_add = scale_add, .accumulate = accumulate, .parabola = parabola, .add_parabola = add_parabola,          \
        .add_log_logistic = add_log_logistic, .range = range, .dot = dot, .product = product,                          \
        .column_dots = column_dots, .co_deviation = co_deviation, .weigh = weigh, .weighted_sum = weighted_sum,        \
        .weighted_product = weighted_product, .mass_below = mass_below, .weighted_single = weighted_single,            \
        .moments_single = moments_single, .weight_levels = weight_levels, .weighted_pairs = weighted_pairs,            \
        .find_chunks = find_chunks, .chance_single = chance_single, .band_moments = band_moments, .widen = widen,      \
        .narrow = narrow, .exp_single = exp_single, .bell_single = bell_single, .logistic_single = logistic_single,    \
        .add_entropy_single = add_entropy_single, .binary_entropy_single = binary_entropy_single,                      \
        .dot_single = dot_single, .normals = normals, .log_uniforms = log_uniforms                                     \
    }
