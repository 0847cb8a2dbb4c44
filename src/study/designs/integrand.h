/* Parts the F of a posterior function into what the protocol works out once, and what each particle must. */
#pragma once

#include "study/protocol.h"

/* The integrand's `arguments` are nodes of the graph; the array is also handed back, to be renumbered. */
int *integrand_split(const Graph *graph, int root, Arena *arena, Integrand *integrand);
