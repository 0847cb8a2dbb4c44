/* model.NAME and truth.NAME, which replace one definition. */
#pragma once

#include "study/recipe.h"

typedef struct {
    const char *name; /* without "model." or "truth." */
    Place place;
    const Item *value;
} Override;

/* The recipe with the overrides in it. Equal overrides give the same recipe. */
const Recipe *recipe_override(Loader *loader, const Recipe *base, const Override *overrides, size_t count);
