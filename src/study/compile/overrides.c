#include "study/compile/overrides.h"

#include "base/nearest.h"
#include "study/compile/response_lines.h"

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

/* `y.NAME` replaces the line that gives that response. */
static bool apply_to_responses(Patch *patch, const Spec *base, Line *y) {
    Loader *loader = patch->loader;
    bool changed = false;
    for (const ResponseLine *line = base->response_lines; line < base->response_lines + base->response_line_count;
         line++) {
        for (size_t k = 0; k <= line->names.count; k++) {
            Line own = {.name = arena_format(&loader->scratch, "y.%s",
                                             k < line->names.count ? line->names.names[k] : line->key)};
            if (apply(patch, &own)) {
                y->value = response_lines_replace(loader, y->value, (size_t)(line - base->response_lines), own.value);
                changed = y->overridden = true;
            }
        }
    }
    return changed;
}

static const Spec *patch_lines(Patch *patch, const Spec *base) {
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
        Line *line = &lines[count++];
        changed =
            apply(patch, line) || (line->kind == LINE_RESPONSE && apply_to_responses(patch, base, line)) || changed;
    }
    if (!changed)
        return base;
    Spec *spec = arena_copy(&loader->scratch, base, 1, sizeof *base);
    spec->line_count = count;
    return spec_settle(loader, spec, lines) ? spec : NULL;
}

static const Spec *patch_members(Patch *patch, const Spec *base) {
    Arena *scratch = &patch->loader->scratch;
    const Spec **members = ARENA_NEW(scratch, const Spec *, base->member_count);
    for (size_t i = 0; i < base->member_count; i++)
        if (!(members[i] = patch_lines(patch, base->members[i])))
            return NULL;
    Spec *spec = arena_copy(scratch, base, 1, sizeof *base);
    spec->members = members;
    return spec_settle(patch->loader, spec, ARENA_NEW(scratch, Line, 0)) ? spec : NULL;
}

static void consider_lines(Nearest *nearest, const Spec *spec, Index *seen, Arena *scratch) {
    for (size_t i = 0; spec->member_count == 0 && i < spec->responses.count; i++)
        nearest_consider(nearest, arena_format(scratch, "y.%s", spec->responses.names[i]));
    for (size_t i = 0; i < spec->line_count; i++)
        if (index_add_new(seen, spec->lines[i].name))
            nearest_consider(nearest, spec->lines[i].name);
    for (size_t i = 0; i < spec->member_count; i++)
        consider_lines(nearest, spec->members[i], seen, scratch);
}

static bool check_all_used(const Patch *patch, const Spec *base) {
    for (size_t i = 0; i < patch->count; i++) {
        if (patch->used[i])
            continue;
        const Override *override = &patch->overrides[i];
        const char *what = base->is_truth ? "truth" : "model";
        Nearest nearest = nearest_to(override->name, strlen(override->name));
        Index seen = {0};
        consider_lines(&nearest, base, &seen, &patch->loader->scratch);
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

const Spec *spec_override(Loader *loader, const Spec *base, const Override *overrides, size_t count) {
    if (count == 0)
        return base;
    Work work = {"override", base, .context = identity(loader, overrides, count)};
    const Spec *spec = recall(loader, work);
    if (spec)
        return spec;
    Patch patch = {loader, overrides, count, .used = NEW(bool, count)};
    for (size_t i = 0; i < count; i++)
        index_add_new(&patch.names, overrides[i].name);
    spec = base->kind == MODEL_ONE_OF ? patch_members(&patch, base) : patch_lines(&patch, base);
    bool done = spec && check_all_used(&patch, base);
    index_free(&patch.names);
    deallocate(patch.used);
    return done ? remember(loader, work, spec) : NULL;
}
