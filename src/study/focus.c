#include "study/focus.h"

#include "base/nearest.h"
#include "study/settings.h"

static const Definition *definition_of(const Process *process, const char *name) {
    for (int i = 0; process && i < process->definition_count; i++)
        if (equal(process->definitions[i].name, name))
            return &process->definitions[i];
    return NULL;
}

/* `process` may be NULL. */
static bool refuse(Loader *loader, const Item *name, const char *what, const char *owner, const Process *process,
                   Names quantities) {
    fail_at(loader->error, name->place,
            "the focus '%s' is not a parameter, nor a formula of parameters, in the %s '%s'", excerpt(name->text).text,
            what, excerpt(owner).text);
    if (definition_of(process, name->text))
        return error_append(loader->error, "; it is defined there, but is constant or changes from trial to trial");
    Nearest nearest = nearest_to(name->text, strlen(name->text));
    nearest_consider_all(&nearest, quantities.names, quantities.count);
    return nearest_suggest(&nearest, loader->error);
}

static const char *const *with_name(Arena *arena, const char *const *names, int count, const char *name) {
    const char **more = ARENA_NEW(arena, const char *, count + 1);
    memcpy(more, names, (size_t)count * sizeof *more);
    more[count] = name;
    return more;
}

/* The model with one more quantity, averaged over its members, if they all have it. Else the model itself. */
static const Model *sharing(Loader *loader, const Model *model, const char *name) {
    Work work = {"shared focus", model, .context = name};
    const Model *known = recall(loader, work);
    if (known)
        return known;
    int *own = ARENA_NEW(loader->arena, int, model->member_count);
    for (int m = 0, first = 1; m < model->member_count; first += 1 + model->members[m++]->quantity_count) {
        int position = name_position(name, model->members[m]->quantity_names, model->members[m]->quantity_count);
        if (position < 0)
            return remember(loader, work, model);
        own[m] = first + position;
    }
    Model *wider = arena_copy(loader->arena, model, 1, sizeof *model);
    wider->quantity_names = with_name(loader->arena, model->quantity_names, wider->quantity_count++, name);
    wider->shared_focus = own;
    return remember(loader, work, wider);
}

/* The truth, reporting a constant of this name if it has one. */
static const Process *reporting(Loader *loader, const Process *truth, const char *name) {
    const Definition *constant = definition_of(truth, name);
    int count = truth->quantity_count;
    if (!constant || truth->graph.nodes[constant->node].uses != 0 ||
        name_position(name, truth->quantity_names, count) >= 0)
        return truth;
    Process *wider = arena_copy(loader->arena, truth, 1, sizeof *truth);
    int *nodes = memcpy(ARENA_NEW(loader->arena, int, count + 1), truth->quantity_nodes, (size_t)count * sizeof *nodes);
    nodes[wider->quantity_count++] = constant->node;
    wider->quantity_nodes = nodes;
    wider->quantity_names = with_name(loader->arena, truth->quantity_names, count, name);
    return wider;
}

bool focus_read(Loader *loader, const Item *name, Condition *condition) {
    if (!name)
        return true;
    const Model *model = condition->model;
    if (model->kind == MODEL_ONE_OF && name_position(name->text, model->quantity_names, model->quantity_count) < 0)
        model = condition->model = sharing(loader, model, name->text);
    if (model->shared_focus && condition->truth)
        condition->truth = reporting(loader, condition->truth, name->text);
    const Process *truth = condition->truth;
    condition->focus = name_position(name->text, model->quantity_names, model->quantity_count);
    if (condition->focus < 0)
        return setting_is_off(name) || refuse(loader, name, "model", model->name, model->process,
                                              (Names){(size_t)model->quantity_count, model->quantity_names});
    condition->has_estimate = true;
    /* The other quantities of a one_of are named after its members, and so are not the truth's. */
    if (!truth || (model->kind == MODEL_ONE_OF && !model->shared_focus) ||
        name_position(name->text, truth->quantity_names, truth->quantity_count) >= 0)
        return true;
    return refuse(loader, name, "truth", truth->name, truth,
                  (Names){(size_t)truth->quantity_count, truth->quantity_names});
}
