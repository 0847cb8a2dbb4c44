#include "study/crossing.h"

#include <stdlib.h>

#include "base/number.h"
#include "study/compile/values.h"
#include "study/condition.h"

enum { MAX_CONDITIONS = 10000 };

/* One entry under `conditions`. */
typedef struct {
    Place place;
    Fields fields;
    size_t count;
} Cross;

static bool count_conditions(Loader *loader, Cross *cross, size_t *total) {
    cross->count = 1;
    for (size_t i = 0; i < cross->fields.count && cross->count <= MAX_CONDITIONS; i++) {
        const Field *field = &cross->fields.fields[i];
        if (equal(field->key->text, "name") && !value_is_scalar(loader, field->value, "name"))
            return false;
        if (list_length(field->value) == 0)
            return fail_at(loader->error, field->value->place, "the list for '%s' is empty",
                           excerpt(field->key->text).text);
        cross->count *= list_length(field->value);
    }
    *total += cross->count;
    return *total <= MAX_CONDITIONS ||
           fail_at(loader->error, cross->place, "the study has more conditions than the limit of 10,000");
}

static bool read_cross(Loader *loader, const Item *entry, Fields top_level, Fields assignments, Cross *cross) {
    Fields own = {0};
    if (entry && entry->kind != ITEM_MAPPING)
        return fail_at(loader->error, entry->place, "a condition must be a mapping, such as 'design: random'");
    if (entry)
        cross->place = entry->place;
    if ((entry && !fields_read(loader, entry, assignments, false, &own)) ||
        !spend(loader, top_level.count + own.count, sizeof(Field), cross->place))
        return false;
    cross->fields = fields_inherit(loader, top_level, own);
    return true;
}

static bool is_plain_word(const Item *value) {
    const char *text = value->text;
    for (const char *at = text; *at; at++) {
        char c = lower_case(*at);
        if (!(c >= 'a' && c <= 'z') && !is_digit(c) && c != '_' && (unsigned char)c < 0x80 && (c != '-' || at == text))
            return false;
    }
    double number = 0;
    return *text && !number_parse(text, &number);
}

/* NULL if nothing goes into the name. */
static const char *name_of(Loader *loader, Fields chosen) {
    Text name = {0};
    const Item *given = fields_get(chosen, "name");
    if (given)
        text_add(&name, given->text);
    for (const Field *field = chosen.fields; field < chosen.fields + chosen.count; field++) {
        if (!field->listed)
            continue;
        if (is_plain_word(field->value)) {
            text_join(&name, "-", field->value->text);
        } else {
            text_join(&name, "-", field->key->text);
            text_add(&name, "=");
            item_write(field->value, &name);
        }
    }
    return name.length > 0 ? text_keep(&name, loader->arena) : NULL;
}

/* Picks one value of each list; the last list varies fastest. */
static void choose(const Cross *cross, size_t number, Field *chosen) {
    for (size_t i = cross->fields.count; i-- > 0;) {
        chosen[i] = cross->fields.fields[i];
        size_t length = list_length(chosen[i].value);
        chosen[i].value = list_item(chosen[i].value, number % length);
        number /= length;
    }
}

static bool check_name(Loader *loader, const Condition *conditions, const Condition *condition, Index *names) {
    if (!spend(loader, strlen(condition->name), 2, condition->place))
        return false;
    if (index_add_new(names, condition->name))
        return true;
    int other = conditions[index_find_name(names, condition->name)].place.line;
    fail_at(loader->error, condition->place, "two conditions have the name '%s'", excerpt(condition->name).text);
    if (other == condition->place.line)
        return error_append(loader->error, "; does a list hold the same value twice?");
    return error_append(loader->error, "; the other is on line %d; give one of them a 'name'", other);
}

static bool expand(Loader *loader, const Cross *cross, Condition *conditions, Index *names) {
    Field *chosen = NEW(Field, cross->fields.count);
    Fields fields = {cross->fields.count, chosen};
    bool done = true;
    for (size_t number = 0; done && number < cross->count; number++) {
        Condition *condition = &conditions[loader->study->condition_count++];
        choose(cross, number, chosen);
        done = condition_make(loader, name_of(loader, fields), fields, cross->place, condition) &&
               check_name(loader, conditions, condition, names);
    }
    free(chosen);
    return done;
}

/* A mapping is one condition, unless it is written like `models`, with a name over each. */
static bool is_keyed_by_name(const Item *conditions) {
    Pair first = conditions->pairs[0];
    return first.key && first.value->kind == ITEM_MAPPING && !equal(first.key->text, "candidates") &&
           !override_name(first.key->text);
}

bool crossing_expand(Loader *loader, Fields top_level, Fields assignments, Place top_place) {
    const Item *list = fields_get(top_level, "conditions");
    if (list && (list->count == 0 || is_keyed_by_name(list)))
        return fail_at(loader->error, list->place, "'conditions' must be a list, with a '-' before each condition");
    size_t count = list ? list_length(list) : 1, total = 0;
    Cross *crosses = ARENA_NEW(&loader->scratch, Cross, count);
    for (size_t i = 0; i < count; i++) {
        crosses[i].place = top_place;
        if (!read_cross(loader, list ? list_item(list, i) : NULL, top_level, assignments, &crosses[i]) ||
            !count_conditions(loader, &crosses[i], &total))
            return false;
    }
    Condition *conditions = ARENA_NEW(loader->arena, Condition, total);
    loader->study->conditions = conditions;
    Index names = {0};
    bool done = true;
    for (size_t i = 0; done && i < count; i++)
        done = expand(loader, &crosses[i], conditions, &names);
    index_free(&names);
    return done;
}
