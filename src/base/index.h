/* A hash table that numbers byte strings from 0, in the order in which they are first added. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NOT_FOUND SIZE_MAX

typedef struct {
    size_t start, length;
    uint64_t hash;
} IndexKey;

/* Starts zeroed, but for `ignore_case`. It copies its keys. */
typedef struct {
    bool ignore_case;
    size_t count;
    IndexKey *keys;
    char *bytes;
    uint32_t *slots; /* a key's number + 1, or 0 */
    size_t key_capacity, byte_count, byte_capacity, slot_count;
} Index;

size_t index_find(const Index *index, const void *key, size_t length);
/* The key's number, which for a new key is the count before the call. */
size_t index_add(Index *index, const void *key, size_t length);
/* Adds a string, and says whether it is new. */
bool index_add_new(Index *index, const char *name);
size_t index_find_name(const Index *index, const char *name);
void index_free(Index *index);
