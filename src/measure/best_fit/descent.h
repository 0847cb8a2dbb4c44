/* Local minimisers of the risk within a box. */
#pragma once

#include "measure/best_fit/objective.h"

/* A parameter whose two bounds are equal stands still. */
typedef struct {
    double lower[MAX_PARAMETERS], upper[MAX_PARAMETERS];
} Box;

typedef struct {
    double risk;
    bool settled; /* whether the gradient says that next to nothing is left to gain nearby */
    double values[MAX_PARAMETERS];
} Point;

/* A descent ends after so many steps, or once the quadratic model promises less than this gain. */
typedef struct {
    int steps;
    double gain;
} Patience;

/* Fisher scoring, damped as by Levenberg and Marquardt. `scales` are rough sizes of the parameters. */
void descend(Objective *objective, const Box *box, const double *scales, Patience patience, Point *point);

/* An interior-point path from `inside`, for a minimum on the edge of the region where the model is valid: a descent
 * that meets that edge sticks to it. The point at its end may be worse than `inside`. */
Point approach_edge(Objective *objective, const Box *box, const double *scales, Point inside);

/* Nelder and Mead's simplex, for kinks, jumps and the edges of the region where the model is valid. */
void nelder_mead(Objective *objective, const Box *box, const double *scales, Point *point);
