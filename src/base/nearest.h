/* Finds what a misspelt name was meant to be. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct {
    Excerpt word;
    const char *best;
    size_t distance;
    char known[240]; /* the first few names, to show if none is near */
    bool more;
} Nearest;

Nearest nearest_to(const char *word, size_t length);
void nearest_consider(Nearest *nearest, const char *name);
void nearest_consider_all(Nearest *nearest, const char *const *names, size_t count);
/* Ends a message with the nearest name, or else with the known ones. Returns false. */
bool nearest_suggest(const Nearest *nearest, Error *error);

/* Fails with "unknown WHAT 'word'" and a suggestion. */
bool fail_unknown(Error *error, Place place, const char *what, const char *word, const char *const *names,
                  size_t count);
