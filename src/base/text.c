#include "base/text.h"

void text_add_bytes(Text *text, const char *bytes, size_t length) {
    text->bytes = reserve(text->bytes, &text->capacity, text->length + length + 1, 1);
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_add(Text *text, const char *string) {
    text_add_bytes(text, string, strlen(string));
}

void text_join(Text *text, const char *separator, const char *string) {
    if (text->length > 0)
        text_add(text, separator);
    text_add(text, string);
}

const char *text_keep(Text *text, Arena *arena) {
    const char *kept = text->bytes ? arena_adopt(arena, text->bytes) : "";
    *text = (Text){0};
    return kept;
}

Excerpt excerpt_of(const char *bytes, size_t length) {
    Excerpt result = {{0}};
    size_t kept = smaller(length, sizeof result.text - sizeof "...");
    while (kept > 0 && kept < length && ((unsigned char)bytes[kept] & 0xC0) == 0x80)
        kept--;
    for (size_t i = 0; i < kept; i++)
        result.text[i] = (char)((unsigned char)bytes[i] < ' ' ? ' ' : bytes[i]);
    if (kept < length)
        memcpy(result.text + kept, "...", sizeof "...");
    return result;
}

int name_position(const char *name, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (equal(names[i], name))
            return (int)i;
    return -1;
}

bool same_but_for_case(const char *a, const char *b) {
    while (*a && lower_case(*a) == lower_case(*b))
        a++, b++;
    return !*a && !*b;
}

bool contains_in_any_case(const char *string, const char *part) {
    for (;; string++) {
        size_t same = 0;
        while (part[same] && lower_case(string[same]) == part[same])
            same++;
        if (!part[same] || !*string)
            return !part[same];
    }
}

size_t space_length(const char *string) {
    if (*string == ' ' || *string == '\t' || *string == '\n' || *string == '\r')
        return 1;
    if ((unsigned char)*string < 0x80)
        return 0;
    /* No-break, thin, zero-width and narrow spaces, and a byte-order mark that was pasted along. */
    static const char *const wide[] = {"\u00A0", "\u2009", "\u200B", "\u202F", "\uFEFF"};
    for (size_t i = 0; i < LENGTH(wide); i++)
        if (starts_with(string, wide[i]))
            return strlen(wide[i]);
    return 0;
}
