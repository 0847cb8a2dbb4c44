/* How many values are worked on at once: few enough that a formula's arrays stay in the first level of cache. */
#pragma once

enum { BLOCK = 512, SINGLE_BLOCK = 2 * BLOCK };
