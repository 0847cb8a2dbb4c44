#include "study/condition.h"

#include <inttypes.h>
#include <stdlib.h>

#include "study/checks.h"
#include "study/compile/overrides.h"
#include "study/compile/pairing.h"

static bool pick_spec(Loader *loader, const Item *name, bool is_truth, Place place, const Spec **spec) {
    const SpecList *list_of_specs = is_truth ? &loader->truths : &loader->models;
    const char *what = is_truth ? "truth" : "model";
    *spec = name                        ? spec_list_find(loader, list_of_specs, name, what)
            : list_of_specs->count == 1 ? list_of_specs->specs
                                        : NULL;
    if (*spec || name)
        return *spec != NULL;
    if (is_truth && loader->truth_optional)
        return true;
    if (list_of_specs->count == 0)
        return fail_at(loader->error, place, "the study has no '%ss'%s", what,
                       is_truth ? "; only 'albatross fit' can do without a truth" : "");
    return fail_at(loader->error, place, "there are several %ss, so a condition must name its own, as in '%s: %s'",
                   what, what, excerpt(list_of_specs->names[0]).text);
}

static bool apply_overrides(Loader *loader, Fields fields, const char *prefix, const Spec **spec) {
    if (!*spec)
        return true;
    Override *overrides = NEW(Override, fields.count);
    size_t count = 0;
    for (const Field *field = fields.fields; field < fields.fields + fields.count; field++)
        if (starts_with(field->key->text, prefix))
            overrides[count++] = (Override){override_name(field->key->text), field->key->place, field->value};
    *spec = spec_override(loader, *spec, overrides, count);
    free(overrides);
    return *spec != NULL;
}

static const Pairing *find_pairing(Loader *loader, Fields fields, const Item *const *values, Place place) {
    const Spec *truth = NULL, *model = NULL;
    if (!pick_spec(loader, values[SETTING_MODEL], false, place, &model) ||
        !pick_spec(loader, values[SETTING_TRUTH], true, place, &truth) ||
        !apply_overrides(loader, fields, "truth.", &truth) || !apply_overrides(loader, fields, "model.", &model))
        return NULL;
    return pairing_make(loader, truth, model, place);
}

static const char *written(Loader *loader, const Item *value) {
    if (value->kind == ITEM_SCALAR)
        return value->text;
    Work work = {"written", .first = value};
    const char *known = recall(loader, work);
    if (known)
        return known;
    Text text = {0};
    item_write(value, &text);
    return remember(loader, work, intern_text(loader, &text));
}

/* `candidates` stands in for that setting, unless it is NULL. */
static void add_settings(Loader *loader, EntryList *list, const Condition *condition, const char *candidates) {
    for (int setting = SETTING_DESIGN; setting < SETTING_COUNT; setting++)
        entries_add(list, setting_names[setting],
                    setting == SETTING_CANDIDATES && candidates ? candidates
                                                                : setting_text(loader, setting, condition));
}

static void list_settings(Loader *loader, Fields fields, const Item *candidates, Condition *condition) {
    EntryList list = {0};
    entries_add(&list, "truth", condition->truth ? condition->truth->name : "");
    entries_add(&list, "model", condition->model->name);
    add_settings(loader, &list, condition, candidates ? written(loader, candidates) : NULL);
    for (const Field *field = fields.fields; field < fields.fields + fields.count; field++)
        if (override_name(field->key->text))
            entries_add(&list, field->key->text, written(loader, field->value));
    Entries kept = entries_keep(&list, loader->arena);
    condition->setting_count = kept.count;
    condition->settings = kept.entries;
}

static void list_meaning(Loader *loader, const Pairing *pairing, const Space *candidates, Condition *condition) {
    EntryList list = {0};
    entries_add(&list, "seed", arena_format(loader->arena, "%" PRIu64, loader->study->seed));
    entries_add(&list, "steps", arena_format(loader->arena, "%zu", loader->study->steps));
    entries_add(&list, "record", loader->record_meaning);
    add_settings(loader, &list, condition, candidates ? candidates->meaning : NULL);
    entries_add_all(&list, pairing->meaning);
    Entries kept = entries_keep(&list, loader->arena);
    condition->meaning_count = kept.count;
    condition->meaning = kept.entries;
}

static bool read_settings(Loader *loader, Fields fields, const Item **values, Condition *condition) {
    for (const Field *field = fields.fields; field < fields.fields + fields.count; field++) {
        Setting setting = setting_named(field->key->text);
        if (!spend(loader, 1, 2 * sizeof(Entry) + strlen(field->key->text), condition->place))
            return false;
        if (setting == SETTING_COUNT)
            continue;
        values[setting] = field->value;
        if (!spend(loader, 1, strlen(field->value->text), condition->place) ||
            !setting_read(loader, setting, field->value, condition))
            return false;
    }
    return true;
}

bool condition_make(Loader *loader, const char *name, Fields fields, Place place, Condition *condition) {
    *condition = settings_default();
    condition->place = place;
    const Item *values[SETTING_COUNT] = {0};
    const Pairing *pairing =
        read_settings(loader, fields, values, condition) ? find_pairing(loader, fields, values, place) : NULL;
    if (!pairing)
        return false;
    condition->name = name ? name : pairing->model->name;
    condition->truth = pairing->truth;
    condition->model = pairing->model;
    condition->target = &pairing->target->space;
    if (pairing->model->kind == MODEL_NESTED)
        condition->inference = INFERENCE_EXACT;
    const Space *candidates = NULL;
    if (condition->candidate_count == 0) {
        if (!(candidates = inputs_for_candidates(loader, values[SETTING_CANDIDATES], &pairing->inputs)))
            return false;
        condition->candidate_space = &candidates->space;
    }
    list_settings(loader, fields, candidates ? values[SETTING_CANDIDATES] : NULL, condition);
    list_meaning(loader, pairing, candidates, condition);
    return spend(loader, condition->meaning_count, sizeof(Entry), place) && checks_pass(loader, condition, values);
}
