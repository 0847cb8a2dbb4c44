/* A truth and a model, compiled against the inputs that they share. */
#pragma once

#include "study/compile/compile.h"

typedef struct {
    const Process *truth; /* may be NULL */
    const Model *model;
    InputNames inputs;
    const Space *target;
    Entries meaning;
} Pairing;

/* `place` is the condition's. */
const Pairing *pairing_make(Loader *loader, const Spec *truth, const Spec *model, Place place);
