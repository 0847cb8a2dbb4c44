#include "study/crossing.h"

#include "study/compile/values.h"
#include "study/stress.h"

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

/* Picks one value of each list; the last list varies fastest. */
static void choose(const Cross *cross, size_t number, Field *chosen) {
    for (size_t i = cross->fields.count; i-- > 0;) {
        chosen[i] = cross->fields.fields[i];
        size_t length = list_length(chosen[i].value);
        chosen[i].value = list_item(chosen[i].value, number % length);
        number /= length;
    }
}

static bool expand(Loader *loader, const Cross *cross, ConditionList *made) {
    Field *chosen = NULL;
    for (size_t number = 0; number < cross->count; number++) {
        if (!chosen || loader->stress)
            chosen = ARENA_NEW(&loader->scratch, Field, cross->fields.count);
        choose(cross, number, chosen);
        Fields fields = {cross->fields.count, chosen};
        Condition condition;
        if (!condition_from_fields(loader, fields, cross->place, &condition) ||
            !misfit_check(loader, &condition, fields) || !condition_list_add(loader, made, &condition, fields))
            return false;
    }
    return true;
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
    ConditionList made = {0};
    bool done = true;
    for (size_t i = 0; done && i < count; i++)
        done = expand(loader, &crosses[i], &made);
    done = done && (!loader->stress || stress_extend(loader, &made));
    condition_list_finish(loader, &made);
    return done;
}
