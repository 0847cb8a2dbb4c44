/* Numbers as text, the same under every locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define UNICODE_MINUS "\u2212"

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* The length of a minus sign, typed or typeset, at the start of a string, or 0. */
size_t minus_length(const char *text);

/* Reads an unsigned decimal number, such as 12, .5, 1e-3 or 1_000, from the start of a string. Returns how many bytes
 * it took: 0 if there is none. A number too large for a double is infinite. */
size_t number_scan(const char *text, double *value);

/* The same for a whole string, which may have a sign. */
bool number_parse(const char *text, double *value);

typedef struct {
    char text[32];
} NumberText;

/* The shortest of 15, 16 or 17 digits that reads back the same. Stored results hold this text: never change it. */
NumberText number_text(double value);
