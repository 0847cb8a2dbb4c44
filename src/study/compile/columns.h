/* The columns of a study's tables, read once however many conditions use them. */
#pragma once

#include "formula/scope.h"
#include "study/compile/loader.h"

/* Those of some wanted names that a table has. */
typedef struct {
    CsvTable table;
    Names names; /* in the wanted order */
    const size_t *numbers;
} Columns;

/* The names must be interned. With `all`, each must be there. */
const Columns *columns_find(Loader *loader, const Item *file, Names wanted, bool all);

/* Lets the scope suggest any column for an unknown name. It has room for two tables. */
void columns_hint(const Columns *columns, Scope *scope);

typedef struct {
    Points rows; /* at least one */
    const double *weights;
    const char *meaning;
} Values;

/* With `weighted`, the weights are the column target_weight, or else equal, and sum to 1. */
const Values *columns_read(Loader *loader, const Columns *columns, bool weighted);
