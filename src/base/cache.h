/* Remembers what has been worked out. */
#pragma once

#include "base/index.h"
#include "base/memory.h"

/* Names one state of something that changes, such as a sample's positions or its weights, which takes a new key at
 * each change. What is worked out from it keeps the key that it was made for. */
typedef uint64_t CacheKey;
enum { NO_KEY };

typedef struct {
    CacheKey last;
    bool off; /* with ALBATROSS_CACHES=off nothing holds, which shows up a cache that outlives its key */
} CacheKeys;

CacheKeys cache_keys_make(void);

static inline CacheKey cache_key_new(CacheKeys *keys) {
    return ++keys->last;
}

static inline bool cache_holds(const CacheKeys *keys, CacheKey made_for, CacheKey present) {
    return made_for == present && !keys->off;
}

/* Values by any bytes, which conditions share. Starts zeroed. */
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
