#include "study/focus.h"

#include "base/nearest.h"
#include "study/settings.h"

static int position_of(const char *name, const char *const *names, int count) {
    for (int i = 0; i < count; i++)
        if (equal(names[i], name))
            return i;
    return -1;
}

static bool defines(const Process *process, const char *name) {
    for (int i = 0; process && i < process->definition_count; i++)
        if (equal(process->definitions[i].name, name))
            return true;
    return false;
}

/* `process` may be NULL. */
static bool refuse(Loader *loader, const Item *name, const char *what, const char *owner, const Process *process,
                   Names quantities) {
    fail_at(loader->error, name->place,
            "the focus '%s' is not a parameter, nor a formula of parameters, in the %s '%s'", excerpt(name->text).text,
            what, excerpt(owner).text);
    if (defines(process, name->text))
        return error_append(loader->error, "; it is defined there, but is constant or changes from trial to trial");
    Nearest nearest = nearest_to(name->text, strlen(name->text));
    nearest_consider_all(&nearest, quantities.names, quantities.count);
    return nearest_suggest(&nearest, loader->error);
}

bool focus_read(Loader *loader, const Item *name, Condition *condition) {
    const Model *model = condition->model;
    const Process *truth = condition->truth;
    if (!name)
        return true;
    condition->focus = position_of(name->text, model->quantity_names, model->quantity_count);
    if (condition->focus < 0)
        return setting_is_off(name) || refuse(loader, name, "model", model->name, model->process,
                                              (Names){(size_t)model->quantity_count, model->quantity_names});
    condition->has_estimate = true;
    /* The quantities of a one_of are named after its members, and so are not the truth's. */
    if (!truth || model->kind == MODEL_ONE_OF ||
        position_of(name->text, truth->quantity_names, truth->quantity_count) >= 0)
        return true;
    return refuse(loader, name, "truth", truth->name, truth,
                  (Names){(size_t)truth->quantity_count, truth->quantity_names});
}
