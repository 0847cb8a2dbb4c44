/* The table of a binary response, which mostly needs only the row of its rarer side. */
#pragma once

#include "posterior/sample/tables/shapes.h"

typedef struct {
    Table table;
    CacheKey surveyed_for;
    int rare_side;
    Range logits;            /* bounds on those of the items */
    Range rare_chances;      /* their least and greatest chance of the rarer side */
    double end_entropies[2]; /* of those two */
    double units[2];         /* a side's row times this is its chances */
    Buffer log_chances[2];   /* of each side, for a grid */
} BinaryTable;

/* Each item's chance of the rarer side, over that side's unit. */
Row *binary_rare_row(WeightedSample *sample, BinaryTable *binary);
Row *binary_entropy_row(WeightedSample *sample, BinaryTable *binary);
