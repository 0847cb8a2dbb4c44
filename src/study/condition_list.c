#include "study/condition_list.h"

#include "base/number.h"
#include "study/condition.h"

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

bool condition_from_fields(Loader *loader, Fields fields, Place place, Condition *condition) {
    return condition_make(loader, name_of(loader, fields), fields, place, condition);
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

bool condition_list_add(Loader *loader, ConditionList *list, const Condition *condition, Fields fields) {
    if (!check_name(loader, list->conditions, condition, &list->names))
        return false;
    list->conditions = reserve(list->conditions, &list->condition_capacity, list->count + 1, sizeof *condition);
    list->fields = reserve(list->fields, &list->fields_capacity, list->count + 1, sizeof fields);
    list->conditions[list->count] = *condition;
    list->fields[list->count++] = fields;
    return true;
}

void condition_list_finish(Loader *loader, ConditionList *list) {
    loader->study->condition_count = list->count;
    loader->study->conditions = list->conditions ? arena_adopt(loader->arena, list->conditions) : NULL;
    deallocate(list->fields);
    index_free(&list->names);
}
