/* Where θ* may lie, and points that are spread over it. */
#pragma once

#include "measure/best_fit/descent.h"

typedef struct {
    size_t count;         /* 0 for a continuous parameter */
    const double *values; /* distinct, and rising */
} Nodes;

typedef struct {
    const Process *process;
    Box box; /* closed, and from a discrete parameter's least node to its greatest */
    Nodes nodes[MAX_PARAMETERS];
    double medians[MAX_PARAMETERS], scales[MAX_PARAMETERS];
    double node_count; /* of the product grid; infinite if a parameter is continuous */
} Support;

const Support *support_new(const Process *process, Arena *arena);

/* The last node that is not above the value, or the first node. */
size_t nodes_floor(const Nodes *nodes, double value);
/* The value of a parameter's support that is nearest to this one. */
double support_nearest(const Support *support, int parameter, double value);

/* `count` parameter vectors: the medians, then a Sobol sequence over the priors. Where a prior is unbounded θ* need not
 * be near its bulk, so one point in four is thrown further out. */
double *support_spread(const Support *support, size_t count, Arena *arena);
