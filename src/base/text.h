/* Text that grows, and text that is cut short for a message. */
#pragma once

#include <string.h>

#include "base/memory.h"

/* Starts zeroed. Once anything has been added, `bytes` ends in a null. Release with deallocate, or with text_keep. */
typedef struct {
    char *bytes;
    size_t length, capacity;
} Text;

void text_add_bytes(Text *text, const char *bytes, size_t length);
void text_add(Text *text, const char *string);
/* Adds the separator first, unless the text is empty. */
void text_join(Text *text, const char *separator, const char *string);
/* Hands the bytes over to the arena. */
const char *text_keep(Text *text, Arena *arena);

/* The start of what a user wrote, on one line, and cut between characters. */
typedef struct {
    char text[80];
} Excerpt;

Excerpt excerpt_of(const char *bytes, size_t length);

static inline Excerpt excerpt(const char *string) {
    return excerpt_of(string, strnlen(string, sizeof(Excerpt)));
}

static inline bool starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

static inline bool equal(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

/* The first place of a name in a short list, or -1. */
int name_position(const char *name, const char *const *names, size_t count);

/* Unlike tolower and strcasecmp, these take no notice of the locale. */
static inline char lower_case(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

bool same_but_for_case(const char *a, const char *b);
/* `part` is in lower case, and `string` may have it in either. */
bool contains_in_any_case(const char *string, const char *part);

/* The length in bytes of a space at the start of a string, no-break and thin spaces included, or 0. */
size_t space_length(const char *string);
