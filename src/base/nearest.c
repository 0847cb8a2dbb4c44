#include "base/nearest.h"

#include <stdio.h>

enum { LONGEST = sizeof(Excerpt) };

/* Insertions, deletions, changes and swaps of neighbours; letter case is free. */
static size_t edit_distance(const char *a, const char *b) {
    size_t rows = strlen(a), columns = strnlen(b, LONGEST), table[3][LONGEST + 1];
    for (size_t j = 0; j <= columns; j++)
        table[0][j] = j;
    for (size_t i = 1; i <= rows; i++) {
        size_t *row = table[i % 3], *above = table[(i - 1) % 3], *two_above = table[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= columns; j++) {
            size_t change = lower_case(a[i - 1]) != lower_case(b[j - 1]);
            row[j] = smaller(above[j - 1] + change, smaller(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = smaller(row[j], two_above[j - 2] + 1);
        }
    }
    return table[rows % 3][columns];
}

Nearest nearest_to(const char *word, size_t length) {
    return (Nearest){.word = excerpt_of(word, length)};
}

void nearest_consider(Nearest *nearest, const char *name) {
    if (!*name)
        return;
    size_t length = strlen(nearest->word.text), distance = edit_distance(nearest->word.text, name);
    /* A word that was cut short is as good as near. */
    if (length >= 3 && distance > 2 && starts_with(name, nearest->word.text))
        distance = 2;
    if (distance <= (length + 2) / 3 && distance < larger(length, strnlen(name, LONGEST)) &&
        (!nearest->best || distance < nearest->distance)) {
        nearest->best = name;
        nearest->distance = distance;
    }
    size_t used = strlen(nearest->known);
    Excerpt shown = excerpt(name);
    nearest->more = nearest->more || used + strlen(shown.text) + sizeof ", " > sizeof nearest->known;
    if (!nearest->more)
        (void)snprintf(nearest->known + used, sizeof nearest->known - used, "%s%s", used ? ", " : "", shown.text);
}

void nearest_consider_all(Nearest *nearest, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        nearest_consider(nearest, names[i]);
}

bool nearest_suggest(const Nearest *nearest, Error *error) {
    if (nearest->best)
        return error_append(error, "; did you mean '%s'?", excerpt(nearest->best).text);
    if (nearest->known[0])
        return error_append(error, " (there are: %s%s)", nearest->known, nearest->more ? ", ..." : "");
    return false;
}

bool fail_unknown(Error *error, Place place, const char *what, const char *word, const char *const *names,
                  size_t count) {
    Nearest nearest = nearest_to(word, strlen(word));
    nearest_consider_all(&nearest, names, count);
    fail_at(error, place, "unknown %s '%s'", what, nearest.word.text);
    return nearest_suggest(&nearest, error);
}
