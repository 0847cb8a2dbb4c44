/* Close bounds on the information in a coin, for a cloud whose items never move.
 *
 * A step's cost is the table that it reads. A sketch holds an item's chance and entropy in 16 bits each, and is read
 * only where the weights are great, so that the exact rows are needed for just a candidate or two. */
#pragma once

#include "posterior/cloud.h"

/* Lowers those of the cloud's bounds that could still win. */
void sketch_tighten_bounds(Cloud *cloud);
double sketch_assured_information(Posterior *posterior, size_t candidate);
