#include "study/compile/values.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/nearest.h"
#include "base/number.h"
#include "formula/scope.h"
#include "study/compile/meaning.h"

bool value_is_scalar(Loader *loader, const Item *item, const char *key) {
    if (item->kind != ITEM_SCALAR)
        return fail_at(loader->error, item->place, "'%s' takes one value here, not a %s", excerpt(key).text,
                       item->kind == ITEM_LIST ? "list" : "mapping");
    return *item->text || fail_at(loader->error, item->place, "'%s' has no value", excerpt(key).text);
}

const Parsed *value_formula(Loader *loader, const Item *item, const char *key) {
    Work work = {"formula", .source = item};
    const Parsed *known = recall(loader, work);
    if (known)
        return known;
    Parsed *parsed = ARENA_NEW(&loader->scratch, Parsed, 1);
    if (!value_is_scalar(loader, item, key) ||
        !formula_parse(item->text, item->place, &loader->scratch, &parsed->formula, loader->error))
        return NULL;
    Text text = {0};
    formula_write(&parsed->formula, parsed->formula.root, &text);
    parsed->meaning = meaning_of_text(loader, &text);
    return remember(loader, work, parsed);
}

const Parsed *value_definition(Loader *loader, const Item *item, const char *key) {
    const Parsed *parsed = value_formula(loader, item, key);
    if (item->kind == ITEM_LIST)
        error_append(loader->error, "; write choice(v1, v2, ...) to draw one, or cross the list in a condition");
    return parsed;
}

static bool compute_number(Loader *loader, const Item *item, const char *key, double *number) {
    const Parsed *parsed = value_formula(loader, item, key);
    if (!parsed)
        return false;
    const Formula *formula = &parsed->formula;
    if (formula->terms[formula->root].kind == TERM_NAME && !equal(item->text, "pi"))
        return fail_at(loader->error, item->place, "%s must be a number, not '%s'", key, excerpt(item->text).text);
    Scope scope = {0};
    bool done = scope_constant(&scope, formula, formula->root, key, number, loader->error);
    scope_free(&scope);
    return done;
}

bool value_number(Loader *loader, const Item *item, const char *key, double *number) {
    Work work = {"number", .source = item};
    const double *known = recall(loader, work);
    if (known)
        *number = *known;
    else if (compute_number(loader, item, key, number))
        remember(loader, work, arena_copy(&loader->scratch, number, 1, sizeof *number));
    else
        return false;
    return true;
}

static NumberText with_commas(uint64_t number) {
    NumberText result = {{0}};
    char digits[24];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, number);
    for (int i = 0, used = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0)
            result.text[used++] = ',';
        result.text[used++] = digits[i];
    }
    return result;
}

bool check_whole(Loader *loader, double number, const char *key, uint64_t least, uint64_t most, Place place) {
    if (number > (double)most)
        return fail_at(loader->error, place, "%s is %s, which is past the limit of %s", key, number_text(number).text,
                       with_commas(most).text);
    if (number != floor(number) || number < (double)least)
        return fail_at(loader->error, place, "%s must be a whole number, %" PRIu64 " or more, not %s", key, least,
                       number_text(number).text);
    return true;
}

/* Plain digits are read exactly, since a seed can have more of them than a double holds. */
static bool read_digits(const char *text, uint64_t *number) {
    *number = 0;
    for (const char *at = text; *at; at++) {
        if (at > text && *at == '_' && is_digit(at[1]))
            continue;
        if (!is_digit(*at) || __builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, *at - '0', number))
            return false;
    }
    return *text != '\0';
}

/* 1.000 is a thousand in much of the world. */
static bool has_thousands_point(const char *text) {
    size_t digits = strspn(text, "0123456789");
    return digits >= 1 && digits <= 3 && *text != '0' && equal(text + digits, ".000");
}

bool value_whole(Loader *loader, const Item *item, const char *key, uint64_t least, uint64_t most, uint64_t *number) {
    if (read_digits(item->text, number) && *number >= least && *number <= most)
        return true;
    if (has_thousands_point(item->text))
        return fail_at(loader->error, item->place, "%s: '%s' is ambiguous; write a whole number with no point", key,
                       item->text);
    double value = 0;
    if (!value_number(loader, item, key, &value) || !check_whole(loader, value, key, least, most, item->place))
        return false;
    if (value > 0x1p53)
        return fail_at(loader->error, item->place, "a %s this large must be in plain digits, and at most %" PRIu64, key,
                       most);
    *number = (uint64_t)value;
    return true;
}

bool value_boolean(Loader *loader, const Item *item, const char *key, bool *flag) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    if (!value_is_scalar(loader, item, key))
        return false;
    for (size_t i = 0; i < LENGTH(words); i++) {
        *flag = i % 2 == 1;
        if (same_but_for_case(item->text, words[i]))
            return true;
    }
    return fail_at(loader->error, item->place, "%s must be true or false, not '%s'", key, excerpt(item->text).text);
}

int value_word(Loader *loader, const Item *item, const char *key, const char *const *words, size_t count) {
    if (!value_is_scalar(loader, item, key))
        return -1;
    int position = name_position(item->text, words, count);
    if (position < 0)
        fail_unknown(loader->error, item->place, key, item->text, words, count);
    return position;
}
