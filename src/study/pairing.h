/* A truth and a model, compiled against the inputs that they share. */
#pragma once

#include "study/compile.h"

typedef struct {
    const Process *truth; /* may be NULL */
    const Model *model;
    InputNames inputs;
    const Space *target;
    Entries meaning;
} Pairing;

/* `place` is the condition's. */
const Pairing *pairing_make(Loader *loader, const Recipe *truth, const Recipe *model, Place place);

/* The processes of a model: its own, or its members'. A nested model has none. */
static inline int process_count(const Model *model) {
    return model->kind == MODEL_ONE_OF ? model->member_count : model->kind == MODEL_FORMULA;
}

static inline const Process *process_at(const Model *model, int index) {
    return model->kind == MODEL_ONE_OF ? model->members[index]->process : model->process;
}
