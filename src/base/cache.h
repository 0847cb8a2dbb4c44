/* Remembers what has been worked out, so that conditions share it. */
#pragma once

#include "base/index.h"
#include "base/memory.h"

/* Starts zeroed. */
typedef struct {
    Index keys;
    const void **values;
    size_t capacity;
} Cache;

/* NULL if nothing was kept under the key. */
const void *cache_get(const Cache *cache, const void *key, size_t length);
/* Returns the value. */
const void *cache_put(Cache *cache, const void *key, size_t length, const void *value);
void cache_free(Cache *cache);

/* One copy of each string, so that equal strings have equal addresses. */
typedef struct {
    Cache copies;
    Arena *arena;
} Pool;

/* The copy ends with a null. */
const char *pool_intern(Pool *pool, const void *bytes, size_t length);
