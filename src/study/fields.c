#include "study/fields.h"

#include "base/nearest.h"
#include "study/settings.h"
#include "study/source.h"

static const char *const top_level_keys[] = {"seed",   "experiments", "steps",      "record",   "inputs",
                                             "truths", "models",      "conditions", "baseline", "designs",
                                             "given",  "hidden",      "groups",     "decisions"};

const char *override_name(const char *key) {
    bool overrides = starts_with(key, "model.") || starts_with(key, "truth.") || starts_with(key, "design.");
    return overrides ? strchr(key, '.') + 1 : NULL;
}

static bool is_top_level_only(const char *key) {
    return name_position(key, top_level_keys, LENGTH(top_level_keys)) >= 0;
}

/* Keys that other programs have, for which no spelling is near. */
static const struct {
    const char *key, *advice;
} strangers[] = {
    {"delay", "each response is known before the next input is chosen. For responses that come in late, choose several "
              "trials at once: 'cohort: 3' repeats one input, and 'design: planned' with 'replan: 3' plans three"},
    {"trials", "the number of trials in an experiment is 'steps'"},
    {"participants", "each participant is an experiment, and their number is 'experiments'"},
};

static bool is_defined_in(const Item *root, const char *section, const char *name) {
    const Item *specs = root ? item_get(root, section) : NULL;
    for (size_t i = 0; specs && specs->kind == ITEM_MAPPING && i < specs->count; i++)
        if (specs->pairs[i].value->kind == ITEM_MAPPING && item_get(specs->pairs[i].value, name))
            return true;
    return false;
}

static bool refuse_key(Loader *loader, const Item *key, bool top_level) {
    Nearest nearest = nearest_to(key->text, strlen(key->text));
    nearest_consider_all(&nearest, top_level_keys, top_level ? LENGTH(top_level_keys) : 0);
    for (const Setting *setting = settings; setting->name; setting++)
        nearest_consider(&nearest, setting->name);
    nearest_consider(&nearest, top_level ? "" : "name");
    const char *dot = strchr(key->text, '.');
    if (dot) {
        nearest_consider(&nearest, arena_format(&loader->scratch, "model%s", dot));
        nearest_consider(&nearest, arena_format(&loader->scratch, "truth%s", dot));
        nearest_consider(&nearest, arena_format(&loader->scratch, "design%s", dot));
    }
    fail_at(loader->error, key->place, "unknown key '%s'", nearest.word.text);
    if (nearest.best)
        return nearest_suggest(&nearest, loader->error);
    if (strchr(key->text, ':'))
        return error_append(loader->error, "; a key needs a space after its colon");
    if (is_defined_in(loader->root, "models", key->text) || is_defined_in(loader->root, "truths", key->text))
        return error_append(loader->error, "; to replace a definition, write model.%s or truth.%s", nearest.word.text,
                            nearest.word.text);
    for (size_t i = 0; i < LENGTH(strangers); i++)
        if (equal(key->text, strangers[i].key))
            return error_append(loader->error, "; %s", strangers[i].advice);
    return nearest_suggest(&nearest, loader->error);
}

static bool check_key(Loader *loader, const Item *key, bool top_level) {
    if (setting_named(key->text) || override_name(key->text))
        return true;
    if (is_top_level_only(key->text))
        return top_level || fail_at(loader->error, key->place, "'%s' can stand only at the top level%s", key->text,
                                    equal(key->text, "inputs") ? " or in a truth" : ", not in a condition");
    if (equal(key->text, "name"))
        return !top_level || fail_at(loader->error, key->place, "the key 'name' can stand only in a condition");
    return refuse_key(loader, key, top_level);
}

static bool read_assignment(Loader *loader, const char *assignment, Field *field) {
    const char *start = assignment + strspn(assignment, " "), *sign = strchr(start, '=');
    if (!sign || sign == start)
        return fail_at(loader->error, (Place){"--set", 0}, "expected KEY=VALUE, not '%s'", excerpt(assignment).text);
    size_t length = (size_t)(sign - start);
    while (start[length - 1] == ' ')
        length--;
    Item *key = ARENA_NEW(&loader->scratch, Item, 1);
    key->text = pool_intern(&loader->pool, start, length);
    bool own_option = equal(key->text, "seed") || equal(key->text, "experiments");
    key->place.file = arena_format(loader->arena, own_option ? "--%s" : "--set %s", excerpt(key->text).text);
    if (strlen(sign) > MAX_STUDY_BYTES)
        return fail_at(loader->error, key->place, "the value is larger than the limit of 1 MiB");
    if (!check_key(loader, key, true))
        return false;
    *field =
        (Field){key, .value = document_parse(sign + 1, key->place, &loader->pool, &loader->scratch, loader->error)};
    field->listed = field->value && field->value->kind == ITEM_LIST;
    return field->value != NULL;
}

static size_t position(Fields fields, const char *key) {
    size_t i = 0;
    while (i < fields.count && !equal(fields.fields[i].key->text, key))
        i++;
    return i;
}

const Item *fields_get(Fields fields, const char *key) {
    size_t i = position(fields, key);
    return i < fields.count ? fields.fields[i].value : NULL;
}

bool fields_from_options(Loader *loader, const StudyOptions *options, Fields *assignments) {
    Field *fields = ARENA_NEW(&loader->scratch, Field, options->assignment_count);
    *assignments = (Fields){0, fields};
    for (size_t i = 0; i < options->assignment_count; i++) {
        Field field = {0};
        if (!read_assignment(loader, options->assignments[i], &field) || !field.key)
            return false;
        size_t at = position(*assignments, field.key->text);
        fields[at] = field;
        assignments->count = larger(assignments->count, at + 1);
    }
    return true;
}

bool fields_read(Loader *loader, const Item *mapping, Fields assignments, bool top_level, Fields *result) {
    Field *fields = ARENA_NEW(&loader->scratch, Field, mapping->count + (top_level ? assignments.count : 0));
    *result = (Fields){mapping->count, fields};
    for (size_t i = 0; i < mapping->count; i++) {
        Pair pair = mapping->pairs[i];
        if (!check_key(loader, pair.key, top_level))
            return false;
        size_t at = position(assignments, pair.key->text);
        fields[i] = at < assignments.count ? assignments.fields[at] : (Field){pair.key, .value = pair.value};
        fields[i].listed = fields[i].listed || pair.value->kind == ITEM_LIST;
    }
    for (size_t i = 0; top_level && i < assignments.count; i++)
        if (!fields_get(*result, assignments.fields[i].key->text))
            fields[result->count++] = assignments.fields[i];
    return true;
}

Fields fields_inherit(Loader *loader, Fields top_level, Fields own) {
    Field *fields = ARENA_NEW(&loader->scratch, Field, top_level.count + own.count);
    Index taken = {0};
    for (size_t i = 0; i < own.count; i++)
        index_add_new(&taken, own.fields[i].key->text);
    size_t count = 0;
    for (size_t i = 0; i < top_level.count; i++) {
        const char *key = top_level.fields[i].key->text;
        for (size_t k = 0; equal(key, "conditions") && k < own.count; k++)
            fields[count++] = own.fields[k];
        if (!is_top_level_only(key) && index_find_name(&taken, key) == NOT_FOUND)
            fields[count++] = top_level.fields[i];
    }
    index_free(&taken);
    return (Fields){count, fields};
}
