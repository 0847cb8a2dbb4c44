/* Compiles a truth or model against the names of a condition's inputs. */
#pragma once

#include "study/inputs.h"
#include "study/meaning.h"
#include "study/recipe.h"

typedef struct {
    const Process *process;
    const Space *own_inputs; /* of a truth whose `inputs` is a mapping */
    Entries meaning;         /* of its lines; the keys are bare names */
} CompiledProcess;

const CompiledProcess *compile_process(Loader *loader, const Recipe *recipe, const InputNames *inputs);

const Nested *compile_nested(Loader *loader, const Recipe *recipe, const InputNames *inputs);

typedef struct {
    Model model;
    Entries meaning;
} CompiledModel;

const CompiledModel *compile_model(Loader *loader, const Recipe *recipe, const InputNames *inputs);

/* Declares the inputs, and the recipe's definitions, which have no nodes yet. */
bool declare_names(Loader *loader, Scope *scope, const Recipe *recipe, const InputNames *inputs);

/* Adds PREFIX.NAME for each entry. */
void add_with_prefix(Loader *loader, EntryList *list, const char *prefix, Entries entries);
