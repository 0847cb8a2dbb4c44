#include "study/stress.h"

#include "study/misfit_objection.h"
#include "study/settings.h"

const char *const misfit_words[] = {
    [MISFIT_NONE] = "none",     [MISFIT_SMOOTH] = "smooth", [MISFIT_ROUGH] = "rough",     [MISFIT_LAPSES] = "lapses",
    [MISFIT_SPREAD] = "spread", [MISFIT_CURVED] = "curved", [MISFIT_CEILING] = "ceiling", NULL};

static const char *const sizes[] = {"0.0001", "0.0003", "0.001", "0.003", "0.01", "0.03", "0.1"};

typedef struct {
    Loader *loader;
    ConditionList *list;
    Index present; /* the settings of every condition */
} Stress;

bool misfit_check(Loader *loader, const Condition *condition, Fields fields) {
    const char *objection = condition->truth ? misfit_objection(condition->misfit, condition->truth) : NULL;
    const Item *kind = fields_get(fields, "misfit");
    return !objection || fail_at(loader->error, kind->place, "the misfit '%s' cannot be used: the truth '%s' %s",
                                 kind->text, excerpt(condition->truth->name).text, objection);
}

static bool is_design_setting(const char *key) {
    const Setting *setting = setting_named(key);
    return setting ? setting->steers_design : starts_with(key, "design.");
}

/* The baseline must face the same feasible inputs as the design that it is set against. */
static bool is_designs_own(const char *key) {
    return is_design_setting(key) && !equal(key, "candidates") && !equal(key, "allowed") && !equal(key, "repeats");
}

static bool is_misfit_setting(const char *key) {
    return equal(key, "misfit") || equal(key, "misfit_size");
}

/* Adds a condition's settings to the index, or only those of its problem, and says whether they are new. */
static bool add_settings(Index *index, const Condition *condition, bool problem_only) {
    Text text = {0};
    for (const Entry *at = condition->settings; at < condition->settings + condition->setting_count; at++) {
        if ((problem_only && is_designs_own(at->key)) ||
            (condition->misfit == MISFIT_NONE && is_misfit_setting(at->key)))
            continue;
        text_join(&text, "\n", at->key);
        text_join(&text, "=", at->value);
    }
    bool is_new = index_add_new(index, text.bytes);
    deallocate(text.bytes);
    return is_new;
}

static const Item *scalar(Loader *loader, const char *text, Place place) {
    Item item = {.place = place, .text = pool_intern(&loader->pool, text, strlen(text))};
    return arena_copy(&loader->scratch, &item, 1, sizeof item);
}

/* The fields of a condition, for one to be made from it. */
typedef struct {
    size_t count;
    Field *fields;
    Place place;
} Variant;

/* A condition that is named after its model passes that name on. */
static Variant variant_of(const Stress *stress, size_t number) {
    enum { ADDED_FIELDS = 3 };
    Loader *loader = stress->loader;
    const Condition *condition = &stress->list->conditions[number];
    Fields own = stress->list->fields[number];
    Variant variant = {own.count, ARENA_NEW(&loader->scratch, Field, own.count + ADDED_FIELDS), condition->place};
    bool named = fields_get(own, "name") != NULL;
    for (size_t i = 0; i < own.count; i++) {
        variant.fields[i] = own.fields[i];
        named = named || own.fields[i].listed;
    }
    if (!named)
        variant.fields[variant.count++] =
            (Field){scalar(loader, "name", variant.place), .value = scalar(loader, condition->name, variant.place)};
    return variant;
}

/* The value goes into the name, as if it came from a list. */
static void variant_set(Loader *loader, Variant *variant, const char *key, const char *value) {
    size_t at = 0;
    while (at < variant->count && !equal(variant->fields[at].key->text, key))
        at++;
    variant->fields[at] = (Field){scalar(loader, key, variant->place), scalar(loader, value, variant->place), true};
    variant->count = larger(variant->count, at + 1);
}

static void variant_drop(Variant *variant, bool (*unwanted)(const Field *field)) {
    size_t kept = 0;
    for (size_t i = 0; i < variant->count; i++)
        if (!unwanted(&variant->fields[i]))
            variant->fields[kept++] = variant->fields[i];
    variant->count = kept;
}

static bool add_if_missing(Stress *stress, Variant variant) {
    Fields fields = {variant.count, variant.fields};
    Condition condition;
    if (!condition_from_fields(stress->loader, fields, variant.place, &condition))
        return false;
    if (!add_settings(&stress->present, &condition, false))
        return true;
    if (stress->list->count == MAX_CONDITIONS)
        return fail_at(stress->loader->error, variant.place,
                       "with --stress the study has more conditions than the limit of 10,000; each becomes up to %zu",
                       1 + (MISFIT_COUNT - 1) * LENGTH(sizes));
    return condition_list_add(stress->loader, stress->list, &condition, fields);
}

static bool is_size(const Field *field) {
    return equal(field->key->text, "misfit_size");
}

static bool add_unchanged(Stress *stress, size_t number) {
    Variant variant = variant_of(stress, number);
    variant_drop(&variant, is_size);
    variant_set(stress->loader, &variant, "misfit", "none");
    return add_if_missing(stress, variant);
}

/* One baseline serves all the values of such a list, so it takes none of them. */
static bool is_varied_design_setting(const Field *field) {
    return field->listed && is_designs_own(field->key->text) && !equal(field->key->text, "design");
}

/* A plan that is made anew from the data is an adaptive design, and not the fixed one of the same name. */
static bool is_replan(const Field *field) {
    return equal(field->key->text, "replan");
}

static bool add_baseline(Stress *stress, size_t number) {
    Variant variant = variant_of(stress, number);
    variant_drop(&variant, is_varied_design_setting);
    variant_drop(&variant, is_replan);
    variant_set(stress->loader, &variant, "design", stress->loader->study->baseline);
    return add_if_missing(stress, variant);
}

static bool add_baselines(Stress *stress) {
    const ConditionList *list = stress->list;
    size_t count = list->count;
    Index served = {0};
    for (size_t i = 0; i < count; i++)
        if (equal(list->conditions[i].design_name, stress->loader->study->baseline) && !list->conditions[i].replan)
            add_settings(&served, &list->conditions[i], true);
    bool done = true;
    for (size_t i = 0; done && i < count; i++)
        done = !add_settings(&served, &list->conditions[i], true) || add_baseline(stress, i);
    index_free(&served);
    return done;
}

static bool add_misfits(Stress *stress, size_t number) {
    const Process *truth = stress->list->conditions[number].truth;
    for (MisfitKind kind = MISFIT_NONE + 1; kind < MISFIT_COUNT; kind++) {
        for (size_t i = 0; truth && !misfit_objection(kind, truth) && i < LENGTH(sizes); i++) {
            Variant variant = variant_of(stress, number);
            variant_set(stress->loader, &variant, "misfit", setting_named("misfit")->words[kind]);
            variant_set(stress->loader, &variant, "misfit_size", sizes[i]);
            if (!add_if_missing(stress, variant))
                return false;
        }
    }
    return true;
}

bool stress_extend(Loader *loader, ConditionList *list) {
    Stress stress = {loader, list, {0}};
    for (size_t i = 0; i < list->count; i++)
        add_settings(&stress.present, &list->conditions[i], false);
    bool done = true;
    for (size_t i = 0, count = list->count; done && i < count; i++)
        done = list->conditions[i].misfit == MISFIT_NONE || add_unchanged(&stress, i);
    done = done && add_baselines(&stress);
    for (size_t i = 0, count = list->count; done && i < count; i++)
        done = list->conditions[i].misfit != MISFIT_NONE || add_misfits(&stress, i);
    index_free(&stress.present);
    return done;
}
