/* Sums and products of nodes in which like terms cancel, so that `g + (1 - g)` is the constant 1. Unlike the builder's
 * own, they take 0 × a to be 0, whatever a is. */
#pragma once

#include "formula/builder.h"

int simplified_sum(Builder *builder, int a, int b);
int simplified_difference(Builder *builder, int a, int b);
int simplified_product(Builder *builder, int a, int b);
