/* model.NAME and truth.NAME, which replace one definition. */
#pragma once

#include "study/compile/spec.h"

typedef struct {
    const char *name; /* without "model." or "truth." */
    Place place;
    const Item *value;
} Override;

/* The spec with the overrides in it. Equal overrides give the same spec. */
const Spec *spec_override(Loader *loader, const Spec *base, const Override *overrides, size_t count);
