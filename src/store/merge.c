#include "store/merge.h"

#include "base/signals.h"
#include "store/assemble.h"
#include "store/definition.h"
#include "store/reader.h"

static bool share_a_name(const Names *left, const Names *right) {
    for (size_t i = 0; i < left->count; i++)
        if (names_find(right, left->items[i], i) != SIZE_MAX)
            return true;
    return false;
}

static bool check_belongs(const Catalog *whole, const char *first, const Catalog *part, const char *path,
                          Error *error) {
    Error refusal = {0};
    fail_at(&refusal, (Place){path, 0}, "is not from the same study as %s:", first);
    if (definitions_agree(part, "this part", whole, "the earlier ones", &refusal)) {
        if (share_a_name(&part->conditions, &whole->conditions) || share_a_name(&part->studies, &whole->studies))
            return true;
        error_append(&refusal, " the study's text differs, and they have no condition in common");
    }
    *error = refusal;
    return false;
}

/* One part at a time, since there may be thousands. */
static bool gather_catalogs(const Assembly *assembly, Catalog *whole, Error *error) {
    for (size_t i = 0; i < assembly->part_count; i++) {
        const char *path = assembly->parts[i];
        Reader *part = keep_going(error) ? reader_open(path, error) : NULL;
        bool added = part && (i == 0 || check_belongs(whole, assembly->parts[0], reader_catalog(part), path, error)) &&
                     reader_add_to(part, whole, error);
        reader_close(part);
        if (!added)
            return false;
    }
    return true;
}

static bool merge_into(Output *output, const char *const *parts, size_t part_count, const char *history, Error *error) {
    Catalog whole = {0};
    const char **paths = ARENA_NEW(&whole.arena, const char *, part_count + 1);
    Assembly assembly = {.catalog = &whole, .parts = paths};
    if (output->exists)
        paths[assembly.part_count++] = output->name;
    for (size_t i = 0; i < part_count; i++)
        paths[assembly.part_count++] = parts[i];

    bool merged = gather_catalogs(&assembly, &whole, error);
    if (merged) {
        /* The whole study, so that the experiments of a missing shard show as pending. */
        whole.shard_index = 0;
        whole.shard_count = 1;
        catalog_add_name(&whole, &whole.history, history);
        merged = assemble(output, &assembly, error);
    }
    catalog_free(&whole);
    return merged;
}

bool merge_files(const char *output, const char *const *parts, size_t part_count, const char *history, Error *error) {
    Output target;
    bool merged = output_locate(&target, output, error) && output_lock(&target, error) &&
                  merge_into(&target, parts, part_count, history, error);
    output_release(&target);
    return merged;
}
