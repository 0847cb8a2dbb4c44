#include "study/condition.h"

#include <inttypes.h>

#include "study/candidates.h"
#include "study/checks.h"
#include "study/compile/overrides.h"
#include "study/compile/pairing.h"
#include "study/compile/unroll.h"
#include "study/designs/compile.h"
#include "study/drawn.h"
#include "study/focus.h"
#include "study/labels.h"
#include "study/response_columns.h"
#include "study/revisions.h"
#include "study/roles.h"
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
    Work work = {"as truth", .source = model};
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
    deallocate(overrides);
    return spec;
}

/* What a condition is made from. */
typedef struct {
    Fields fields;
    const Spec *truth, *model; /* the truth may be NULL */
    DesignLines design;
    const Item *inputs;
    InputNames input_names, row_names; /* the second with the named responses */
    const Pairing *pairing;
    const char *candidates_meaning; /* NULL for a count */
} ConditionParts;

static bool pick_specs(Loader *loader, ConditionParts *parts, Place place) {
    Fields fields = parts->fields;
    parts->model =
        apply_overrides(loader, fields, "model.", pick_spec(loader, fields, &loader->models, "model", place));
    if (!parts->model)
        return false;
    if (loader->truth_optional && loader->truths.count != 1 && !fields_get(fields, "truth"))
        return true;
    const Spec *truth = loader->truths.count > 0 ? pick_spec(loader, fields, &loader->truths, "truth", place)
                                                 : model_as_truth(loader, parts->model, place);
    parts->truth = apply_overrides(loader, fields, "truth.", truth);
    return parts->truth != NULL;
}

/* The names that only the design, `given` or `hidden` could make into inputs. */
static Names names_of_design(Loader *loader, const ConditionParts *parts) {
    Names used = design_free_names(loader, &parts->design);
    const char **names = ARENA_NEW(&loader->scratch, const char *, used.count);
    size_t count = 0;
    for (size_t i = 0; i < used.count; i++)
        if (!spec_defines(parts->model, used.names[i]))
            names[count++] = used.names[i];
    return names_union(loader, (Names){count, names}, loader->names_with_roles);
}

static bool name_inputs(Loader *loader, ConditionParts *parts, Condition *condition) {
    parts->inputs = parts->truth && parts->truth->inputs ? parts->truth->inputs : loader->inputs;
    if (!parts->inputs)
        return fail_at(loader->error, condition->place,
                       "the study has no 'inputs'; add some, such as inputs: {x: uniform(0, 1)}");
    Names of_design = names_of_design(loader, parts), of_model = parts->model->free_names;
    Work work = {"input names", parts->truth, parts->model, (size_t)names_identity(loader, of_design)};
    const InputNames *known = recall(loader, work);
    if (known) {
        parts->input_names = *known;
    } else {
        Names used = names_union(loader, of_model, parts->truth ? parts->truth->free_names : (Names){0});
        if (!inputs_name(loader, parts->inputs, names_union(loader, used, of_design), &parts->input_names))
            return false;
        remember(loader, work, arena_copy(&loader->scratch, &parts->input_names, 1, sizeof *known));
    }
    return roles_assign(loader, &parts->input_names, of_model, of_design, condition);
}

static bool make_candidates(Loader *loader, ConditionParts *parts, const Space *target, Condition *condition) {
    const Item *written = condition->candidate_count ? NULL : fields_get(parts->fields, "candidates");
    condition->target = &target->space;
    return roles_make_candidates(loader, written, &parts->input_names, condition, &parts->candidates_meaning);
}

static bool has_continuous_prior(const Model *model) {
    for (int m = 0; m < model_process_count(model); m++)
        for (int p = 0; p < model_process(model, m)->parameter_count; p++)
            if (model_process(model, m)->parameters[p].prior.kind != DISTRIBUTION_DISCRETE)
                return true;
    return false;
}

/* The inputs of a truth may use its constants, and so are read after it, unless it needs them itself. */
static bool compile_parts(Loader *loader, ConditionParts *parts, Condition *condition) {
    if (parts->model->needs_domain || (parts->truth && parts->truth->needs_domain)) {
        const Space *target = inputs_read(loader, parts->inputs, &parts->input_names);
        if (!target || !make_candidates(loader, parts, target, condition) ||
            !(parts->input_names.domain = domain_of(loader, condition)))
            return false;
    }
    if (!response_columns_name(loader, parts->truth, parts->model, &parts->input_names, &parts->row_names, condition))
        return false;
    const Pairing *pairing = parts->pairing =
        pairing_make(loader, parts->truth, parts->model, parts->inputs, &parts->row_names, condition->place);
    if (!pairing || !make_candidates(loader, parts, pairing->target, condition))
        return false;
    condition->truth = pairing->truth;
    condition->model = pairing->model;
    if (!response_columns_add(loader, &parts->row_names, condition))
        return false;
    if (pairing->model->kind == MODEL_NESTED)
        condition->inference = INFERENCE_EXACT;
    else if (condition->inference == INFERENCE_PARTICLES && model_is_table(pairing->model))
        condition->inference = INFERENCE_GRID;
    labels_set_defaults(loader, parts->fields, condition);
    /* The rows that match what is given may run out. */
    condition->may_stop = condition_has_role(condition, INPUT_GIVEN) && !condition->target->marginals &&
                          (!condition->repeats || condition->candidate_space);
    return focus_read(loader, fields_get(parts->fields, "focus"), condition) &&
           design_compile(loader, &parts->design, &parts->row_names, condition) &&
           roles_settle(loader, &parts->row_names, condition);
}

static const char *written(Loader *loader, const Item *value) {
    if (value->kind == ITEM_SCALAR)
        return value->text;
    Work work = {"written", .source = value};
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
        const char *text = setting->kind->text ? setting_text(loader, setting, condition, candidates) : NULL;
        if (text && (value || !setting->only_if_set || !equal(text, setting->default_text)))
            entries_add(&list, setting->name, text);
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

static void add_role(Loader *loader, EntryList *list, const Condition *condition, InputRole role, const char *key) {
    Text names = {0};
    for (int i = 0; i < condition->target->dimension; i++)
        if (condition->roles[i] == role)
            text_join(&names, ", ", condition->target->names[i]);
    if (names.length > 0)
        entries_add(list, key, intern_text(loader, &names));
}

static void list_meaning(Loader *loader, const ConditionParts *parts, Condition *condition) {
    EntryList list = {0};
    entries_add(&list, "seed", arena_format(loader->arena, "%" PRIu64, loader->study->seed));
    entries_add(&list, "steps", arena_format(loader->arena, "%zu", loader->study->steps));
    entries_add(&list, "record", loader->record_meaning);
    for (const Setting *setting = settings; setting->name; setting++) {
        if (!setting->kind->text)
            continue;
        const char *text = setting_text(loader, setting, condition, parts->candidates_meaning);
        if (!setting->only_if_set || !equal(text, setting->default_text))
            entries_add(&list, setting->name, text);
    }
    if (condition->quasi_random)
        entries_add(&list, "grid", "lattice points over the continuous priors");
    if (condition->focus >= 0)
        entries_add(&list, "focus", condition->model->quantity_names[condition->focus]);
    add_role(loader, &list, condition, INPUT_GIVEN, "given");
    add_role(loader, &list, condition, INPUT_HIDDEN, "hidden");
    design_add_meaning(loader, &parts->design, condition, &list);
    revisions_add(loader, condition, &parts->design, &list);
    entries_add_all(&list, parts->pairing->meaning);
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
    condition->steps = loader->study->steps;
    ConditionParts parts = {.fields = fields};
    if (!read_settings(loader, fields, condition) || !pick_specs(loader, &parts, place) ||
        !design_lines_gather(loader, fields, condition, &parts.design) || !name_inputs(loader, &parts, condition) ||
        !compile_parts(loader, &parts, condition))
        return false;
    condition->name = name ? name : condition->model->name;
    list_settings(loader, fields, condition);
    /* Unless the study fixes a grid's nodes, it wants the answer of its continuous priors. */
    condition->quasi_random = condition->inference == INFERENCE_GRID && !fields_get(fields, "grid_points") &&
                              has_continuous_prior(condition->model);
    if (condition->quasi_random)
        condition->inference = INFERENCE_PARTICLES;
    list_meaning(loader, &parts, condition);
    if (!spend(loader, condition->meaning_count, sizeof(Entry), place) || !checks_pass(loader, condition, fields))
        return false;
    /* A search scores hundreds of inputs once each, which tables cannot speed up, but a short list of draws can. */
    bool ranks_on_draws = candidates_are_searched(condition) && condition->inference != INFERENCE_EXACT;
    if ((ranks_on_draws || model_needs_quadrature(condition->model)) && condition->design->by_quadrature)
        condition->design = condition->design->by_quadrature;
    return true;
}
