#include "study/overrides.h"

#include <stdlib.h>

#include "formula/nearest.h"

typedef struct {
    Loader *loader;
    const Override *overrides;
    size_t count;
    Index names;
    bool *used;
} Patch;

static bool apply(Patch *patch, Line *line) {
    size_t number = index_find_name(&patch->names, line->name);
    if (number == NOT_FOUND)
        return false;
    line->value = patch->overrides[number].value;
    line->place = line->value->place;
    return line->overridden = patch->used[number] = true;
}

static const Recipe *patch_lines(Patch *patch, const Recipe *base) {
    Loader *loader = patch->loader;
    /* A parameter that only the table of draws gives has no line to replace, and gets one at the top. */
    size_t undefined = base->draws ? base->free_names.count : 0, count = 0;
    if (!spend(loader, undefined + base->line_count, sizeof(Line), base->place))
        return NULL;
    Line *lines = ARENA_NEW(&loader->scratch, Line, undefined + base->line_count);
    for (size_t i = 0; i < undefined; i++) {
        Line line = {.name = base->free_names.names[i]};
        if (apply(patch, &line))
            lines[count++] = line;
    }
    bool changed = count > 0;
    for (size_t i = 0; i < base->line_count; i++) {
        lines[count] = base->lines[i];
        changed = apply(patch, &lines[count++]) || changed;
    }
    if (!changed)
        return base;
    Recipe *recipe = arena_copy(&loader->scratch, base, 1, sizeof *base);
    recipe->line_count = count;
    return recipe_settle(loader, recipe, lines) ? recipe : NULL;
}

static const Recipe *patch_members(Patch *patch, const Recipe *base) {
    Arena *scratch = &patch->loader->scratch;
    const Recipe **members = ARENA_NEW(scratch, const Recipe *, base->member_count);
    for (size_t i = 0; i < base->member_count; i++)
        if (!(members[i] = patch_lines(patch, base->members[i])))
            return NULL;
    Recipe *recipe = arena_copy(scratch, base, 1, sizeof *base);
    recipe->members = members;
    return recipe_settle(patch->loader, recipe, ARENA_NEW(scratch, Line, 0)) ? recipe : NULL;
}

static void consider_lines(Nearest *nearest, const Recipe *recipe, Index *seen) {
    for (size_t i = 0; i < recipe->line_count; i++)
        if (index_add_new(seen, recipe->lines[i].name))
            nearest_consider(nearest, recipe->lines[i].name);
    for (size_t i = 0; i < recipe->member_count; i++)
        consider_lines(nearest, recipe->members[i], seen);
}

static bool check_all_used(const Patch *patch, const Recipe *base) {
    for (size_t i = 0; i < patch->count; i++) {
        if (patch->used[i])
            continue;
        const Override *override = &patch->overrides[i];
        const char *what = base->is_truth ? "truth" : "model";
        Nearest nearest = nearest_to(override->name, strlen(override->name));
        Index seen = {0};
        consider_lines(&nearest, base, &seen);
        index_free(&seen);
        fail_at(patch->loader->error, override->place, "%s.%s: the %s '%s' has no definition '%s'", what,
                nearest.word.text, what, excerpt(base->name).text, nearest.word.text);
        if (base->is_truth && equal(override->name, "inputs"))
            return error_append(patch->loader->error, "; give it inputs of its own, which this can then replace");
        return nearest_suggest(&nearest, patch->loader->error);
    }
    return true;
}

static const void *identity(Loader *loader, const Override *overrides, size_t count) {
    Text bytes = {0};
    for (size_t i = 0; i < count; i++) {
        const Item *value = overrides[i].value;
        const void *same = value->kind == ITEM_SCALAR ? (const void *)value->text : value;
        text_add_bytes(&bytes, overrides[i].name, strlen(overrides[i].name) + 1);
        text_add_bytes(&bytes, (const char *)&same, sizeof same);
    }
    return intern_text(loader, &bytes);
}

const Recipe *recipe_override(Loader *loader, const Recipe *base, const Override *overrides, size_t count) {
    if (count == 0)
        return base;
    Work work = {"override", base, .second = identity(loader, overrides, count)};
    const Recipe *recipe = recall(loader, work);
    if (recipe)
        return recipe;
    Patch patch = {loader, overrides, count, .used = NEW(bool, count)};
    for (size_t i = 0; i < count; i++)
        index_add_new(&patch.names, overrides[i].name);
    recipe = base->kind == MODEL_ONE_OF ? patch_members(&patch, base) : patch_lines(&patch, base);
    bool done = recipe && check_all_used(&patch, base);
    index_free(&patch.names);
    free(patch.used);
    return done ? remember(loader, work, recipe) : NULL;
}
