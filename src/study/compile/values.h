/* Reads one YAML value as a formula, number or word. `key` names it in a message. */
#pragma once

#include "study/compile/loader.h"

/* Refuses a list, a mapping or a missing value. */
bool value_is_scalar(Loader *loader, const Item *item, const char *key);

typedef struct {
    Formula formula;
    const char *meaning;
} Parsed;

const Parsed *value_formula(Loader *loader, const Item *item, const char *key);
/* The same for a definition or an input, with advice about lists. */
const Parsed *value_definition(Loader *loader, const Item *item, const char *key);

/* A finite number, which may be written as a formula of numbers. */
bool value_number(Loader *loader, const Item *item, const char *key, double *number);
bool value_whole(Loader *loader, const Item *item, const char *key, uint64_t least, uint64_t most, uint64_t *number);
/* Refuses a number that is not whole, or is out of range. */
bool check_whole(Loader *loader, double number, const char *key, uint64_t least, uint64_t most, Place place);

bool value_boolean(Loader *loader, const Item *item, const char *key, bool *flag);
/* Which of the words it is, or -1. */
int value_word(Loader *loader, const Item *item, const char *key, const char *const *words, size_t count);

/* A list's items; anything else counts as a list of one. */
static inline size_t list_length(const Item *item) {
    return item->kind == ITEM_LIST ? item->count : 1;
}

static inline const Item *list_item(const Item *item, size_t index) {
    return item->kind == ITEM_LIST ? item->pairs[index].value : item;
}
