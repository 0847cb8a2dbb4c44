#include "study/csv/cell.h"

#include <math.h>

#include "base/number.h"

static size_t digit_count(const char *text) {
    return strspn(text, "0123456789");
}

/* The length of a thousands separator that has its three digits behind it, or 0. */
static size_t separator_length(const char *text, char decimal_mark) {
    size_t length = *text == other_mark(decimal_mark) || *text == '\'' ? 1 : space_length(text);
    return length > 0 && digit_count(text + length) == 3 ? length : 0;
}

CellKind cell_read(const char *cell, char decimal_mark, double *value) {
    if (same_but_for_case(cell, "true") || same_but_for_case(cell, "false")) {
        *value = lower_case(*cell) == 't';
        return CELL_NUMBER;
    }
    char plain[400];
    size_t size = strlen(cell);
    if (size >= sizeof plain || strchr(cell, '_'))
        return CELL_BAD;
    /* PsychoPy saves a list of one. */
    bool listed = *cell == '[' && cell[size - 1] == ']' && !strchr(cell, ',');
    const char *end = cell + size - listed;
    cell += listed;
    size_t sign = *cell == '+' ? 1 : minus_length(cell), leading = digit_count(cell + sign), used = sign + leading;
    memcpy(plain, cell, used);
    const char *at = cell + used;
    CellKind kind = CELL_NUMBER;
    bool may_group = leading >= 1 && leading <= 3 && cell[sign] != '0';
    for (size_t length = 0; may_group && (length = separator_length(at, decimal_mark)) > 0; at += length + 3) {
        if (*at == other_mark(decimal_mark))
            kind = CELL_GROUPED;
        memcpy(plain + used, at + length, 3);
        used += 3;
    }
    for (; at < end; at++) {
        if (*at == other_mark(decimal_mark) || (kind == CELL_GROUPED && lower_case(*at) == 'e'))
            return CELL_BAD;
        plain[used++] = (char)(*at == decimal_mark ? '.' : *at);
    }
    plain[used] = '\0';
    return number_parse(plain, value) && isfinite(*value) ? kind : CELL_BAD;
}

bool cell_is_number(const char *cell) {
    double value = 0;
    return cell_read(cell, '.', &value) != CELL_BAD || cell_read(cell, ',', &value) != CELL_BAD;
}

size_t count_numbers(const CsvRecord *record) {
    size_t count = 0;
    for (size_t i = 0; i < record->count; i++)
        count += cell_is_number(csv_cell(record, i));
    return count;
}

bool cell_read_alone(const char *cell, char delimiter, double *value) {
    CellKind kind = cell_read(cell, usual_mark(delimiter), value);
    if (kind == CELL_BAD)
        kind = cell_read(cell, other_mark(usual_mark(delimiter)), value);
    return kind == CELL_NUMBER;
}

bool cell_is_missing(const char *cell) {
    static const char *const words[] = {"", "NA", "NaN", "None", "null", "N/A", "#N/A", "<NA>", ".", "[]"};
    for (size_t i = 0; i < LENGTH(words); i++)
        if (same_but_for_case(cell, words[i]))
            return true;
    return false;
}
