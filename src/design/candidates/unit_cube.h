/* Coordinates in the unit cube, in which inputs are near or far whatever their units, and rules for the target that
 * are spread evenly in them. */
#pragma once

#include "posterior/posterior.h"
#include "study/target.h"

/* A coordinate is half the input's rank under the target and half its place in its range. By rank alone a long tail
 * would be one point; by range alone the bulk would. */
typedef struct {
    size_t count;
    double *values, *ranks; /* of the target's distinct values, rising */
    double lower, upper;    /* of the target and the candidates together */
} RankScale;

typedef struct {
    int dimension;
    RankScale *rank_scales;
    Target target;
    Rule sample; /* the target, or thousands of points that stand for it */
    bool whole;  /* whether the sample is the target */
} UnitCube;

UnitCube unit_cube_make(const Setup *setup, Arena *arena);

/* Fills a row of coordinates for each point. */
void unit_cube_locate(const UnitCube *cube, const Points *points, double *coordinates);

/* The first of some located points that is nearest to `place`. */
size_t unit_cube_nearest(const Points *located, const double *place);

/* The target itself if it has at most `limit` points, else a rule of at most `count`, all in the target's support. */
Rule unit_cube_rule(const UnitCube *cube, size_t limit, size_t count, Arena *arena);
