/* YAML as a tree. Aliases and merge keys are resolved, repeated keys are refused, and what YAML split at a comma inside
 * brackets is joined again. */
#pragma once

#include "base/cache.h"
#include "base/text.h"

typedef enum { ITEM_SCALAR, ITEM_LIST, ITEM_MAPPING } ItemKind;

typedef struct Item Item;

typedef struct {
    const Item *key; /* a scalar; NULL in a list */
    const Item *value;
} Pair;

struct Item {
    ItemKind kind;
    Place place;
    const char *text; /* from the pool; "" for a list, a mapping or a missing value */
    size_t count;
    const Pair *pairs;
    size_t weight; /* roughly its bytes, with aliases expanded */
    int height;
};

/* If `origin` has a line of 0, so has every item. An empty document is an empty scalar. */
const Item *document_parse(const char *text, Place origin, Pool *pool, Arena *arena, Error *error);

/* The value of a key in a mapping, or NULL. */
const Item *item_get(const Item *mapping, const char *key);

/* Writes an item on one line. */
void item_write(const Item *item, Text *text);
