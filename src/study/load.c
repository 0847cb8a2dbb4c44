#include "study/load.h"

#include "base/nearest.h"
#include "study/compile/spec.h"
#include "study/crossing.h"
#include "study/designs/known.h"
#include "study/designs/lines.h"
#include "study/groups.h"
#include "study/record_list.h"
#include "study/roles.h"
#include "study/settings.h"
#include "study/source.h"

enum { MAX_STEPS = 100000 };
static const uint64_t MAX_EXPERIMENTS = 1000000000000;

static bool read_whole(Loader *loader, Fields top_level, const char *key, uint64_t least, uint64_t most,
                       uint64_t *number) {
    const Item *value = fields_get(top_level, key);
    return !value || value_whole(loader, value, key, least, most, number);
}

static bool read_sizes(Loader *loader, Fields top_level) {
    Study *study = loader->study;
    uint64_t steps = 100;
    study->seed = 1;
    study->experiments = 1000;
    bool done = read_whole(loader, top_level, "seed", 0, UINT64_MAX, &study->seed) &&
                read_whole(loader, top_level, "experiments", 1, MAX_EXPERIMENTS, &study->experiments) &&
                read_whole(loader, top_level, "steps", 1, MAX_STEPS, &steps);
    study->steps = (size_t)steps;
    study->steps_are_written = fields_get(top_level, "steps") != NULL;
    return done;
}

/* A default is checked even if every condition has its own value. */
static bool check_defaults(Loader *loader, Fields top_level) {
    Condition ignored = *settings_default(loader);
    for (const Field *field = top_level.fields; field < top_level.fields + top_level.count; field++) {
        const Setting *setting = setting_named(field->key->text);
        for (size_t i = 0; setting && i < list_length(field->value); i++)
            if (!setting_read(loader, setting, list_item(field->value, i), &ignored))
                return false;
    }
    return true;
}

static bool read_baseline(Loader *loader, const Item *name) {
    loader->study->baseline = name ? name->text : "random";
    return !name || (value_is_scalar(loader, name, "baseline") && design_is_known(loader, name));
}

/* Names in the order in which they first appear. */
typedef struct {
    Index seen, lists;
    const char **names;
    size_t capacity;
} Union;

static void unite(Union *all, const char *const *names, int count) {
    size_t known = all->lists.count;
    if (count == 0 || index_add(&all->lists, &names, sizeof names) < known)
        return;
    for (int i = 0; i < count; i++) {
        size_t number = index_add(&all->seen, names[i], strlen(names[i]));
        all->names = reserve(all->names, &all->capacity, number + 1, sizeof *names);
        all->names[number] = names[i];
    }
}

static const char *const *keep_union(Union *all, Arena *arena, size_t *count) {
    *count = all->seen.count;
    index_free(&all->seen);
    index_free(&all->lists);
    return all->names ? arena_adopt(arena, all->names) : ARENA_NEW(arena, const char *, 0);
}

static bool unite_conditions(Loader *loader, Place place) {
    Study *study = loader->study;
    Union inputs = {0}, parameters = {0}, responses = {0};
    for (const Condition *at = study->conditions; at < study->conditions + study->condition_count; at++) {
        unite(&inputs, at->target->names, condition_input_count(at));
        unite(&responses, at->target->names + condition_input_count(at), at->response_count);
        if (at->truth)
            unite(&parameters, at->truth->quantity_names, at->truth->quantity_count);
        unite(&parameters, at->model->quantity_names, at->model->quantity_count);
    }
    study->input_names = keep_union(&inputs, loader->arena, &study->input_count);
    study->response_names = keep_union(&responses, loader->arena, &study->response_count);
    study->parameter_names = keep_union(&parameters, loader->arena, &study->parameter_count);
    return study->input_count <= MAX_INPUTS ||
           fail_at(loader->error, place, "the conditions have %zu inputs between them, which is past the limit of %d",
                   study->input_count, MAX_INPUTS);
}

static bool read_study(Loader *loader, SourceFile file, const StudyOptions *options) {
    loader_keep_file(loader, file);
    if (!source_check(&file, file.name, MAX_STUDY_BYTES, loader->error))
        return false;
    const Item *root = document_parse(file.text, (Place){file.name, 1}, &loader->pool, &loader->scratch, loader->error);
    if (!root)
        return false;
    if (root->kind != ITEM_MAPPING)
        return fail_at(loader->error, root->place, "%s; a study is a YAML mapping with inputs, truths and models",
                       root->count > 0 || *root->text ? "this is not a study" : "the file is empty");
    loader->root = root;
    Fields assignments, top_level;
    if (!fields_from_options(loader, options, &assignments) ||
        !fields_read(loader, root, assignments, true, &top_level))
        return false;
    loader->inputs = fields_get(top_level, "inputs");
    return read_sizes(loader, top_level) &&
           spec_list_read(loader, fields_get(top_level, "truths"), true, &loader->truths) &&
           spec_list_read(loader, fields_get(top_level, "models"), false, &loader->models) &&
           designs_read(loader, fields_get(top_level, "designs")) &&
           decisions_read(loader, fields_get(top_level, "decisions")) &&
           roles_read(loader, fields_get(top_level, "given"), fields_get(top_level, "hidden")) &&
           read_baseline(loader, fields_get(top_level, "baseline")) && check_defaults(loader, top_level) &&
           crossing_expand(loader, top_level, assignments, root->place) && loader_check_uses(loader) &&
           record_list_read(loader, fields_get(top_level, "record"), options->earlier_record) &&
           groups_read(loader, fields_get(top_level, "groups")) && unite_conditions(loader, root->place);
}

/* With no `given` files, reads from the file system. */
static Study *load(const char *path, const SourceFile *given, size_t given_count, const StudyOptions *options,
                   Error *error) {
    const StudyOptions none = {0};
    options = options ? options : &none;
    Study *study = NEW(Study, 1);
    Arena *arena = &study->arena;
    Loader loader = {study,
                     arena,
                     .error = error,
                     .truth_optional = options->truth_optional,
                     .stress = options->stress,
                     .pool.arena = arena,
                     .given_files = given,
                     .given_count = given_count,
                     .record_meaning = ARENA_NEW(arena, char, RECORD_MEANING_SIZE)};
    SourceFile file = {.name = arena_format(arena, "%s", path)};
    if (given)
        source_copy(given, arena, &file);
    bool done = (given || source_read(path, MAX_STUDY_BYTES, (Place){path, 0}, arena, &file, error)) &&
                read_study(&loader, file, options);
    study->files = arena_copy(arena, loader.files, study->file_count, sizeof file);
    study->warnings = arena_copy(arena, loader.warnings, study->warning_count, sizeof *loader.warnings);
    loader_free(&loader);
    if (done)
        return study;
    study_free(study);
    return NULL;
}

Study *study_load(const char *path, const StudyOptions *options, Error *error) {
    return load(path, NULL, 0, options, error);
}

Study *study_from_files(const SourceFile *files, size_t file_count, const StudyOptions *options, Error *error) {
    if (file_count > 0)
        return load(files[0].name, files, file_count, options, error);
    fail(error, ERROR_INPUT, "there is no study file");
    return NULL;
}

void study_free(Study *study) {
    if (study)
        arena_free(&study->arena);
    deallocate(study);
}

const Condition *study_find_condition(const Study *study, const char *name, Error *error) {
    for (size_t i = 0; i < study->condition_count; i++)
        if (equal(study->conditions[i].name, name))
            return &study->conditions[i];
    Nearest nearest = nearest_to(name, strlen(name));
    for (size_t i = 0; i < study->condition_count; i++)
        nearest_consider(&nearest, study->conditions[i].name);
    fail_at(error, (Place){study->files[0].name, 0}, "there is no condition '%s'", nearest.word.text);
    nearest_suggest(&nearest, error);
    return NULL;
}
