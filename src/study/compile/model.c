/* A model of any kind: its quantities, its members and its meaning. */
#include "study/compile/compile.h"

static const char *dotted(Loader *loader, const char *prefix, const char *name) {
    Text text = {0};
    text_add(&text, prefix);
    text_join(&text, ".", name);
    /* A long prefix can be repeated very often; the next call of spend then fails. */
    loader->spent += text.length;
    return intern_text(loader, &text);
}

void add_with_prefix(Loader *loader, EntryList *list, const char *prefix, Entries entries) {
    for (size_t i = 0; i < entries.count; i++)
        entries_add(list, dotted(loader, prefix, entries.entries[i].key), entries.entries[i].value);
}

/* The order of the parameters decides which random numbers each gets, so it is a part of the meaning. */
static void add_signature(Text *text, const Process *process) {
    text_add(text, process->name);
    text_add(text, "(");
    for (int i = 0; i < process->parameter_count; i++) {
        text_add(text, i > 0 ? ", " : "");
        text_add(text, process->parameters[i].name);
    }
    text_add(text, ")");
}

static bool fill_formula(Loader *loader, const Spec *spec, const InputNames *inputs, Model *model, EntryList *meaning) {
    const CompiledProcess *compiled = compile_process(loader, spec, inputs);
    if (!compiled)
        return false;
    model->process = compiled->process;
    model->quantity_count = compiled->process->quantity_count;
    model->quantity_names = compiled->process->quantity_names;
    Text signature = {0};
    add_signature(&signature, compiled->process);
    entries_add(meaning, "model", meaning_of_text(loader, &signature));
    add_with_prefix(loader, meaning, "model", compiled->meaning);
    return true;
}

static bool fill_nested(Loader *loader, const Spec *spec, const InputNames *inputs, Model *model, EntryList *meaning) {
    static const char *const quantities[] = {"order", "noise_variance"};
    if (!(model->nested = compile_nested(loader, spec, inputs)))
        return false;
    model->member_count = model->nested->max_order + 1;
    model->quantity_count = LENGTH(quantities);
    model->quantity_names = quantities;
    entries_add(meaning, "model", spec->name);
    for (const Line *line = spec->lines; line < spec->lines + spec->line_count; line++)
        entries_add(meaning, dotted(loader, "model", line->name), line->parsed->meaning);
    return true;
}

static bool name_member_quantities(Loader *loader, Model *model) {
    size_t count = 0;
    for (int i = 0; i < model->member_count; i++) {
        const Model *member = model->members[i];
        count += 1 + (size_t)member->quantity_count;
        if (!spend(loader, (size_t)member->quantity_count, sizeof(Entry) + strlen(member->name), model->place))
            return false;
    }
    const char **names = ARENA_NEW(loader->arena, const char *, count);
    for (int i = 0; i < model->member_count; i++) {
        const Model *member = model->members[i];
        names[model->quantity_count++] = member->name;
        for (int k = 0; k < member->quantity_count; k++)
            names[model->quantity_count++] = dotted(loader, member->name, member->quantity_names[k]);
    }
    model->quantity_names = names;
    return true;
}

static bool fill_one_of(Loader *loader, const Spec *spec, const InputNames *inputs, Model *model, EntryList *meaning) {
    const Model **members = ARENA_NEW(loader->arena, const Model *, spec->member_count);
    for (size_t i = 0; i < spec->member_count; i++) {
        const CompiledModel *member = compile_model(loader, spec->members[i], inputs);
        const CompiledProcess *compiled = member ? compile_process(loader, spec->members[i], inputs) : NULL;
        if (!compiled || !spend(loader, compiled->meaning.count, sizeof(Entry), spec->place))
            return false;
        members[i] = &member->model;
        add_with_prefix(loader, meaning, dotted(loader, "model", members[i]->name), compiled->meaning);
    }
    model->members = members;
    model->member_count = (int)spec->member_count;
    Text signature = {0};
    text_add(&signature, spec->name);
    for (size_t i = 0; i < spec->member_count; i++) {
        text_add(&signature, i > 0 ? ", " : ": one of ");
        add_signature(&signature, members[i]->process);
    }
    entries_add(meaning, "model", meaning_of_text(loader, &signature));
    return name_member_quantities(loader, model);
}

static bool fill_model(Loader *loader, const Spec *spec, const InputNames *inputs, Model *model, EntryList *meaning) {
    if (spec->kind == MODEL_FORMULA)
        return fill_formula(loader, spec, inputs, model, meaning);
    if (spec->kind == MODEL_NESTED)
        return fill_nested(loader, spec, inputs, model, meaning);
    return fill_one_of(loader, spec, inputs, model, meaning);
}

const CompiledModel *compile_model(Loader *loader, const Spec *spec, const InputNames *inputs) {
    Work work = {"model", spec, .context = inputs_identity(loader, inputs)};
    const CompiledModel *known = recall(loader, work);
    if (known)
        return known;
    CompiledModel *compiled = ARENA_NEW(loader->arena, CompiledModel, 1);
    Model *model = &compiled->model;
    *model = (Model){.name = spec->name, .place = spec->place, .kind = spec->kind};
    EntryList meaning = {0};
    bool done = fill_model(loader, spec, inputs, model, &meaning);
    compiled->meaning = meaning_of_entries(loader, &meaning, "model");
    return done ? remember(loader, work, compiled) : NULL;
}
