#include "study/compile/meaning.h"

#include <sodium.h>

enum { DIGEST_BYTES = 16, LONGEST_TEXT = 200, MOST_ENTRIES = 200 };

typedef crypto_generichash_blake2b_state Digest;

void entries_add(EntryList *list, const char *key, const char *value) {
    list->entries = reserve(list->entries, &list->capacity, list->count + 1, sizeof(Entry));
    list->entries[list->count++] = (Entry){key, value};
}

void entries_add_all(EntryList *list, Entries more) {
    for (size_t i = 0; i < more.count; i++)
        entries_add(list, more.entries[i].key, more.entries[i].value);
}

Entries entries_keep(EntryList *list, Arena *arena) {
    Entries kept = {list->count, arena_adopt(arena, list->entries)};
    *list = (EntryList){0};
    return kept;
}

static void digest_start(Digest *digest) {
    crypto_generichash_blake2b_init(digest, NULL, 0, DIGEST_BYTES);
}

static void digest_string(Digest *digest, const char *string) {
    crypto_generichash_blake2b_update(digest, (const unsigned char *)string, strlen(string) + 1);
}

static void digest_numbers(Digest *digest, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, &numbers[i], sizeof bits);
        unsigned char bytes[sizeof bits];
        for (size_t b = 0; b < sizeof bytes; b++)
            bytes[b] = (unsigned char)(bits >> 8 * b);
        crypto_generichash_blake2b_update(digest, bytes, sizeof bytes);
    }
}

static const char *digest_finish(Loader *loader, Digest *digest, const char *description) {
    unsigned char bytes[DIGEST_BYTES];
    char hex[2 * DIGEST_BYTES + 1];
    crypto_generichash_blake2b_final(digest, bytes, sizeof bytes);
    return arena_format(loader->arena, "%s (digest %s)", description,
                        sodium_bin2hex(hex, sizeof hex, bytes, sizeof bytes));
}

const char *meaning_of_text(Loader *loader, Text *text) {
    if (text->length <= LONGEST_TEXT)
        return intern_text(loader, text);
    const char *whole = text_keep(text, &loader->scratch);
    Digest digest;
    digest_start(&digest);
    digest_string(&digest, whole);
    size_t shown = 60;
    while (shown > 0 && (unsigned char)whole[shown] >= 0x80)
        shown--;
    return digest_finish(loader, &digest, arena_format(&loader->scratch, "%.*s...", (int)shown, whole));
}

const char *meaning_of_table(Loader *loader, const char *const *names, const Points *rows, const double *weights) {
    Text columns = {0};
    for (int i = 0; i < rows->dimension; i++)
        text_join(&columns, ", ", names[i]);
    Digest digest;
    digest_start(&digest);
    digest_numbers(&digest, rows->values, rows->count * (size_t)rows->dimension);
    digest_numbers(&digest, weights, weights ? rows->count : 0);
    const char *shape =
        arena_format(&loader->scratch, "%zu rows of %s", rows->count, meaning_of_text(loader, &columns));
    return digest_finish(loader, &digest, shape);
}

Entries meaning_of_entries(Loader *loader, EntryList *list, const char *key) {
    if (list->count > MOST_ENTRIES) {
        Digest digest;
        digest_start(&digest);
        for (size_t i = 0; i < list->count; i++) {
            digest_string(&digest, list->entries[i].key);
            digest_string(&digest, list->entries[i].value);
        }
        list->count = 0;
        entries_add(list, key, digest_finish(loader, &digest, "many definitions"));
    }
    return entries_keep(list, &loader->scratch);
}
