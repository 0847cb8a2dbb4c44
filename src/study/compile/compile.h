/* Compiles a truth or model against the names of a condition's inputs. */
#pragma once

#include "study/compile/inputs.h"
#include "study/compile/meaning.h"
#include "study/compile/spec.h"

typedef struct {
    const Process *process;
    const Space *own_inputs; /* of a truth whose `inputs` is a mapping */
    Entries meaning;         /* of its lines; the keys are bare names */
} CompiledProcess;

const CompiledProcess *compile_process(Loader *loader, const Spec *spec, const InputNames *inputs);

const Nested *compile_nested(Loader *loader, const Spec *spec, const InputNames *inputs);

typedef struct {
    Model model;
    Entries meaning;
} CompiledModel;

const CompiledModel *compile_model(Loader *loader, const Spec *spec, const InputNames *inputs);

/* Declares the inputs, and the spec's definitions, which have no nodes yet. */
bool declare_names(Loader *loader, Scope *scope, const Spec *spec, const InputNames *inputs);

/* Adds PREFIX.NAME for each entry. */
void add_with_prefix(Loader *loader, EntryList *list, const char *prefix, Entries entries);
