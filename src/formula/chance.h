/* Chances that keep both their tails.
 *
 * As written, `0.5 + 0.5 * Phi(z)` is 1 from z = 8.3 on, and `1 - exp(-u)` is 0 below u = 1e-16. But a formula that is
 * linear in a sigmoid F is p = F p₁ + (1 - F) p₀, where p₁ and p₀ are its values at the sigmoid's ends, and so
 * 1 - p = F (1 - p₁) + (1 - F)(1 - p₀). Nothing cancels there, and each sigmoid has a formula of its own for 1 - F. */
#pragma once

#include "formula/builder.h"
#include "kernels/kernels.h"

/* The node of 1 - p. */
int chance_complement(Builder *builder, int p);

/* The node of log(p / (1 - p)), which is NaN where p is no chance. But -1 if p will do as it is written: where it stays
 * clear of 0 and 1, as under a lapse rate, while each parameter is within its range. */
int chance_log_odds(Builder *builder, int p, const Range *ranges, int parameter_count);
