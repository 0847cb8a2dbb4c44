/* A truth and a model, compiled against the inputs that they share. */
#pragma once

#include "study/compile/compile.h"

typedef struct {
    const Process *truth; /* may be NULL */
    const Model *model;
    const Space *target;
    Entries meaning;
} Pairing;

/* `inputs` is the study's key of that name, or the truth's own. `place` is the condition's. */
const Pairing *pairing_make(Loader *loader, const Spec *truth, const Spec *model, const Item *inputs,
                            const InputNames *names, Place place);
