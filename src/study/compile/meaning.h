/* Builds the text by which a results file knows that a condition still means the same.
 *
 * Stored results are resumed by comparing this text, so none of it may ever change. Whatever the language gains later
 * must add an entry only for the conditions that use it. */
#pragma once

#include "study/compile/loader.h"

/* Starts zeroed. */
typedef struct {
    Entry *entries;
    size_t count, capacity;
} EntryList;

typedef struct {
    size_t count;
    const Entry *entries;
} Entries;

void entries_add(EntryList *list, const char *key, const char *value);
void entries_add_all(EntryList *list, Entries more);
/* Hands the list over to the arena. */
Entries entries_keep(EntryList *list, Arena *arena);

/* The text itself if it is short, else its start and a digest. Frees the text. */
const char *meaning_of_text(Loader *loader, Text *text);

/* The columns' names, the number of rows, and a digest of the values and of the weights, if there are any. */
const char *meaning_of_table(Loader *loader, const char *const *names, const Points *rows, const double *weights);

/* Keeps a list until the loading ends. A very long one becomes one digest under `key`. */
Entries meaning_of_entries(Loader *loader, EntryList *list, const char *key);
