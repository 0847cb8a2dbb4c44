#include "study/condition.h"

#include <inttypes.h>
#include <stdlib.h>

#include "study/checks.h"
#include "study/compile/overrides.h"
#include "study/compile/pairing.h"
#include "study/focus.h"
#include "study/settings.h"

/* The spec that the condition names, or the only one. */
static const Spec *pick_spec(Loader *loader, Fields fields, const SpecList *specs, const char *what, Place place) {
    const Item *name = fields_get(fields, what);
    if (name)
        return spec_list_find(loader, specs, name, what);
    if (specs->count == 1)
        return specs->specs;
    if (specs->count == 0)
        fail_at(loader->error, place, "the study has no '%ss'", what);
    else
        fail_at(loader->error, place, "there are several %ss, so a condition must name its own, as in '%s: %s'", what,
                what, excerpt(specs->names[0]).text);
    return NULL;
}

static const Spec *model_as_truth(Loader *loader, const Spec *model, Place place) {
    if (model->kind != MODEL_FORMULA) {
        fail_at(loader->error, place,
                "the study has no 'truths', and a model with members, such as '%s', cannot stand in for one",
                excerpt(model->name).text);
        return NULL;
    }
    Work work = {"as truth", .first = model};
    const Spec *known = recall(loader, work);
    if (known)
        return known;
    Spec *truth = arena_copy(&loader->scratch, model, 1, sizeof *model);
    truth->is_truth = true;
    return remember(loader, work, truth);
}

static const Spec *apply_overrides(Loader *loader, Fields fields, const char *prefix, const Spec *spec) {
    if (!spec)
        return NULL;
    Override *overrides = NEW(Override, fields.count);
    size_t count = 0;
    for (const Field *field = fields.fields; field < fields.fields + fields.count; field++)
        if (starts_with(field->key->text, prefix))
            overrides[count++] = (Override){override_name(field->key->text), field->key->place, field->value};
    spec = spec_override(loader, spec, overrides, count);
    free(overrides);
    return spec;
}

static const Pairing *find_pairing(Loader *loader, Fields fields, Place place) {
    const Spec *model =
        apply_overrides(loader, fields, "model.", pick_spec(loader, fields, &loader->models, "model", place));
    if (!model)
        return NULL;
    if (loader->truth_optional && loader->truths.count != 1 && !fields_get(fields, "truth"))
        return pairing_make(loader, NULL, model, place);
    const Spec *truth = loader->truths.count > 0 ? pick_spec(loader, fields, &loader->truths, "truth", place)
                                                 : model_as_truth(loader, model, place);
    truth = apply_overrides(loader, fields, "truth.", truth);
    return truth ? pairing_make(loader, truth, model, place) : NULL;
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

/* `candidates` is the text of candidates that are no count, or NULL. */
static const char *setting_text(Loader *loader, const Setting *setting, const Condition *condition,
                                const char *candidates) {
    return candidates && equal(setting->name, "candidates") ? candidates
                                                            : setting->kind->text(loader, setting, condition);
}

static void list_settings(Loader *loader, Fields fields, Condition *condition) {
    const char *candidates = condition->candidate_count ? NULL : written(loader, fields_get(fields, "candidates"));
    EntryList list = {0};
    entries_add(&list, "truth", condition->truth ? condition->truth->name : "");
    entries_add(&list, "model", condition->model->name);
    for (const Setting *setting = settings; setting->name; setting++) {
        const Item *value = fields_get(fields, setting->name);
        if (setting->kind->text && (value || !setting->only_if_set))
            entries_add(&list, setting->name, setting_text(loader, setting, condition, candidates));
        else if (value && setting->only_if_set)
            entries_add(&list, setting->name, value->text);
    }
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
    for (const Setting *setting = settings; setting->name; setting++) {
        if (!setting->kind->text)
            continue;
        const char *text = setting_text(loader, setting, condition, candidates ? candidates->meaning : NULL);
        if (!setting->only_if_set || !equal(text, setting->default_text))
            entries_add(&list, setting->name, text);
    }
    if (condition->focus >= 0)
        entries_add(&list, "focus", condition->model->quantity_names[condition->focus]);
    entries_add_all(&list, pairing->meaning);
    Entries kept = entries_keep(&list, loader->arena);
    condition->meaning_count = kept.count;
    condition->meaning = kept.entries;
}

static bool read_settings(Loader *loader, Fields fields, Condition *condition) {
    for (const Field *field = fields.fields; field < fields.fields + fields.count; field++) {
        const Setting *setting = setting_named(field->key->text);
        size_t size = 2 * sizeof(Entry) + strlen(field->key->text) + (setting ? strlen(field->value->text) : 0);
        if (!spend(loader, 1, size, condition->place) ||
            (setting && !setting_read(loader, setting, field->value, condition)))
            return false;
    }
    return true;
}

bool condition_make(Loader *loader, const char *name, Fields fields, Place place, Condition *condition) {
    *condition = *settings_default(loader);
    condition->place = place;
    const Pairing *pairing = read_settings(loader, fields, condition) ? find_pairing(loader, fields, place) : NULL;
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
        if (!(candidates = inputs_for_candidates(loader, fields_get(fields, "candidates"), &pairing->inputs)))
            return false;
        condition->candidate_space = &candidates->space;
    }
    if (!focus_read(loader, fields_get(fields, "focus"), condition))
        return false;
    list_settings(loader, fields, condition);
    list_meaning(loader, pairing, candidates, condition);
    return spend(loader, condition->meaning_count, sizeof(Entry), place) && checks_pass(loader, condition, fields);
}
