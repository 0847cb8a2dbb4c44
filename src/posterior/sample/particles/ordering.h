/* An order of the particles in which neighbours are alike. Where a response is nearly certain, the few particles that
 * give its other side any chance then share a few chunks, and sums can skip the rest. A systematic sample in this
 * order is also stratified. */
#pragma once

#include "posterior/sample/particles/population.h"

/* Lists the particles along a Z-shaped curve through the standard coordinates of `fitted`. `places` is scratch. */
void population_order(const Population *population, const MultivariateT *fitted, uint16_t *places, uint32_t *order);
