/* The table of each instruction set. Only the choice between them should look here. */
#pragma once

#include "kernels/kernels.h"

extern const Kernels scalar_kernels, avx2_kernels;

/* An infinite logit is held at this size, so that a weight of 0 can still multiply it. */
#define LOGIT_LIMIT 1e300
/* Below this chance, 1 - p has lost too many digits in single precision, and a series takes over. */
#define SMALL_CHANCE 1e-3F
