#include "base/index.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static unsigned char folded(const Index *index, char c) {
    return (unsigned char)(index->ignore_case ? lower_case(c) : c);
}

/* FNV-1a, with its well-mixed high half brought down to the bits that pick a slot. */
static uint64_t hash_of(const Index *index, const char *key, size_t length) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ folded(index, key[i])) * 0x100000001b3;
    return hash ^ (hash >> 32);
}

static bool matches(const Index *index, const IndexKey *known, const char *key, size_t length) {
    if (known->length != length)
        return false;
    for (size_t i = 0; i < length; i++)
        if (folded(index, index->bytes[known->start + i]) != folded(index, key[i]))
            return false;
    return true;
}

static size_t find(const Index *index, const char *key, size_t length, uint64_t hash) {
    if (index->count == 0)
        return NOT_FOUND;
    size_t mask = index->slot_count - 1;
    for (size_t slot = hash & mask; index->slots[slot] != 0; slot = (slot + 1) & mask) {
        size_t number = index->slots[slot] - 1;
        if (index->keys[number].hash == hash && matches(index, &index->keys[number], key, length))
            return number;
    }
    return NOT_FOUND;
}

static void place_key(Index *index, size_t number) {
    size_t mask = index->slot_count - 1, slot = index->keys[number].hash & mask;
    while (index->slots[slot] != 0)
        slot = (slot + 1) & mask;
    index->slots[slot] = (uint32_t)number + 1;
}

static void grow(Index *index) {
    deallocate(index->slots);
    index->slot_count = larger(32, 2 * index->slot_count);
    index->slots = NEW(uint32_t, index->slot_count);
    for (size_t number = 0; number < index->count; number++)
        place_key(index, number);
}

size_t index_find(const Index *index, const void *key, size_t length) {
    return find(index, key, length, hash_of(index, key, length));
}

size_t index_add(Index *index, const void *key, size_t length) {
    uint64_t hash = hash_of(index, key, length);
    size_t number = find(index, key, length, hash);
    if (number != NOT_FOUND)
        return number;
    if (2 * index->count >= index->slot_count)
        grow(index);
    index->keys = reserve(index->keys, &index->key_capacity, index->count + 1, sizeof *index->keys);
    index->bytes = reserve(index->bytes, &index->byte_capacity, index->byte_count + length + 1, 1);
    memcpy(index->bytes + index->byte_count, key, length);
    index->keys[index->count] = (IndexKey){index->byte_count, length, hash};
    index->byte_count += length;
    place_key(index, index->count);
    return index->count++;
}

bool index_add_new(Index *index, const char *name) {
    size_t before = index->count;
    return index_add(index, name, strlen(name)) == before;
}

size_t index_find_name(const Index *index, const char *name) {
    return index_find(index, name, strlen(name));
}

void index_free(Index *index) {
    deallocate(index->keys);
    deallocate(index->bytes);
    deallocate(index->slots);
    *index = (Index){0};
}
