#include "store/skeleton.h"

#include <hdf5_hl.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "store/hdf.h"
#include "store/seal.h"
#include "study/settings.h"

typedef enum {
    BY_CONDITION,
    BY_EXPERIMENT,
    BY_STEP,
    BY_INPUT,
    BY_PARAMETER,
    BY_PROBE,
    BY_DECISION,
    BY_RESPONSE,
    BY_SETTING,
    BY_COUNT
} Dimension;

typedef struct {
    Hdf hdf;
    const Catalog *catalog;
    hid_t scales[BY_COUNT];
    hsize_t lengths[BY_COUNT];
    Arena arena;
} Skeleton;

static void describe(Skeleton *skeleton, hid_t dataset, const char *long_name, const char *units) {
    hdf_set_text(&skeleton->hdf, dataset, "long_name", long_name);
    hdf_set_text(&skeleton->hdf, dataset, "units", units);
}

static hid_t add_scale(Skeleton *skeleton, Dimension dimension, const char *name, const char *long_name, hid_t type,
                       size_t length, const void *values) {
    skeleton->lengths[dimension] = length;
    hid_t scale = hdf_add_dataset(&skeleton->hdf, name, type, 1, &skeleton->lengths[dimension], values);
    hdf_check(&skeleton->hdf, H5DSset_scale(scale, name));
    describe(skeleton, scale, long_name, "1");
    return skeleton->scales[dimension] = scale;
}

static void add_text_scale(Skeleton *skeleton, Dimension dimension, const char *name, const NameList *names) {
    add_scale(skeleton, dimension, name, name, skeleton->hdf.text_type, names->count, names->items);
}

static void add_index_scale(Skeleton *skeleton, Dimension dimension, const char *name, const char *long_name,
                            Span span) {
    hid_t scale = add_scale(skeleton, dimension, name, long_name, H5T_NATIVE_INT64, span.count, NULL);
    int64_t block[8192];
    for (hsize_t start = 0; start < span.count && !skeleton->hdf.failed; start += LENGTH(block)) {
        hsize_t count = smaller(LENGTH(block), span.count - start);
        for (hsize_t i = 0; i < count; i++)
            block[i] = (int64_t)span_at(span, start + i);
        hdf_write_slab(&skeleton->hdf, scale, H5T_NATIVE_INT64, &start, &count, block);
    }
}

static void add_scales(Skeleton *skeleton) {
    const Catalog *catalog = skeleton->catalog;
    add_text_scale(skeleton, BY_CONDITION, "condition", &catalog->conditions);
    add_index_scale(skeleton, BY_EXPERIMENT, "experiment", "experiment", catalog_span(catalog));
    add_index_scale(skeleton, BY_STEP, "step", "observations so far", (Span){0, 1, catalog->steps + 1});
    add_text_scale(skeleton, BY_INPUT, "input", &catalog->inputs);
    add_text_scale(skeleton, BY_PARAMETER, "parameter", &catalog->parameters);
    if (catalog_has_probes(catalog))
        add_index_scale(skeleton, BY_PROBE, "probe", "probe", (Span){0, 1, PROBE_COUNT});
    /* netCDF reserves the name of a dimension for its labels, and `decision` is the variable. */
    if (catalog->recorded[VARIABLE_DECISION])
        add_text_scale(skeleton, BY_DECISION, "decision_name", &catalog->decisions);
    if (catalog->recorded[VARIABLE_RESPONSES])
        add_text_scale(skeleton, BY_RESPONSE, "response", &catalog->responses);
    add_text_scale(skeleton, BY_SETTING, "setting", &catalog->settings);
}

static hid_t add_variable(Skeleton *skeleton, const char *name, hid_t type, int rank, const Dimension *dimensions,
                          const void *values) {
    hsize_t shape[MAX_DIMENSIONS];
    for (int i = 0; i < rank; i++)
        shape[i] = skeleton->lengths[dimensions[i]];
    hid_t dataset = hdf_add_dataset(&skeleton->hdf, name, type, rank, shape, values);
    for (int i = 0; i < rank; i++)
        hdf_check(&skeleton->hdf, H5DSattach_scale(dataset, skeleton->scales[dimensions[i]], (unsigned)i));
    if (rank > 1)
        hdf_set_text(&skeleton->hdf, dataset, "coordinates", "truth model design");
    return dataset;
}

static void finish_variable(Skeleton *skeleton, hid_t dataset, const char *long_name, const char *units) {
    describe(skeleton, dataset, long_name, units);
    hdf_check(&skeleton->hdf, H5Dclose(dataset));
}

static void add_labels(Skeleton *skeleton) {
    const Catalog *catalog = skeleton->catalog;
    const char **texts = ARENA_NEW(&skeleton->arena, const char *, catalog->conditions.count);
    for (int label = 0; label < LABEL_COUNT; label++) {
        for (size_t i = 0; i < catalog->conditions.count; i++)
            texts[i] = catalog->listings[i].labels[label];
        hid_t dataset =
            add_variable(skeleton, label_names[label], skeleton->hdf.text_type, 1, (Dimension[]){BY_CONDITION}, texts);
        finish_variable(skeleton, dataset, label_names[label], "1");
    }
}

static void add_settings(Skeleton *skeleton) {
    const Catalog *catalog = skeleton->catalog;
    size_t width = catalog->settings.count, count = catalog->conditions.count * width;
    const char **texts = ARENA_NEW(&skeleton->arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        texts[i] = "";
    for (size_t i = 0; i < catalog->conditions.count; i++) {
        const Listing *listing = &catalog->listings[i];
        for (size_t j = 0; j < listing->setting_count; j++)
            texts[i * width + names_find(&catalog->settings, listing->settings[j].key, j)] = listing->settings[j].value;
    }
    hid_t dataset =
        add_variable(skeleton, "settings", skeleton->hdf.text_type, 2, (Dimension[]){BY_CONDITION, BY_SETTING}, texts);
    finish_variable(skeleton, dataset, "settings and overrides", "1");
}

static void add_candidate_counts(Skeleton *skeleton) {
    const Catalog *catalog = skeleton->catalog;
    int32_t *counts = ARENA_NEW(&skeleton->arena, int32_t, catalog->conditions.count);
    for (size_t i = 0; i < catalog->conditions.count; i++)
        counts[i] = catalog->listings[i].candidate_count;
    hid_t dataset = add_variable(skeleton, "candidate_count", H5T_NATIVE_INT32, 1, (Dimension[]){BY_CONDITION}, counts);
    finish_variable(skeleton, dataset, "number of candidates", "1");
}

static const char *join(Arena *arena, const char *const *texts, size_t count, const char *separator) {
    Text joined = {0};
    for (size_t i = 0; i < count; i++) {
        text_add(&joined, i > 0 ? separator : "");
        text_add(&joined, texts[i]);
    }
    return text_keep(&joined, arena);
}

static void add_status(Skeleton *skeleton) {
    int8_t values[FILE_STATUS_COUNT];
    const char *names[FILE_STATUS_COUNT];
    for (int status = 0; status < FILE_STATUS_COUNT; status++) {
        values[status] = (int8_t)status;
        names[status] = status == STATUS_DAMAGED ? "damaged" : status_names[status];
    }
    const Dimension dimensions[] = {BY_CONDITION, BY_EXPERIMENT};
    hid_t dataset = add_variable(skeleton, "status", H5T_NATIVE_INT8, 2, dimensions, NULL);
    hdf_set_attribute(&skeleton->hdf, dataset, "flag_values", H5T_NATIVE_INT8, FILE_STATUS_COUNT, values);
    hdf_set_text(&skeleton->hdf, dataset, "flag_meanings", join(&skeleton->arena, names, FILE_STATUS_COUNT, " "));
    finish_variable(skeleton, dataset, STATUS_LONG_NAME, "1");
}

/* Checksums are no result, and must not follow an edited copy that xarray saves. So they are stored as what netCDF
 * calls a dimension without a variable, which its readers pass over. That has one axis. */
static void add_checksums(Skeleton *skeleton) {
    hsize_t length = skeleton->lengths[BY_CONDITION] * skeleton->lengths[BY_EXPERIMENT];
    hid_t dataset = hdf_add_dataset(&skeleton->hdf, "checksum", H5T_NATIVE_UINT64, 1, &length, NULL);
    const char *name =
        arena_format(&skeleton->arena, "This is a netCDF dimension but not a netCDF variable.%10zu", (size_t)length);
    hdf_check(&skeleton->hdf, H5DSset_scale(dataset, name));
    Text covered = {0};
    for (int variable = 0; variable < VARIABLE_COUNT; variable++)
        if (skeleton->catalog->recorded[variable])
            text_join(&covered, " ", variables[variable].name);
    hdf_set_text(&skeleton->hdf, dataset, "variables", text_keep(&covered, &skeleton->arena));
    hdf_check(&skeleton->hdf, H5Dclose(dataset));
}

static void add_flags(Skeleton *skeleton, hid_t dataset, const char *const *words) {
    size_t count = 0;
    while (words[count])
        count++;
    int32_t *values = ARENA_NEW(&skeleton->arena, int32_t, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (int32_t)i;
    hdf_set_attribute(&skeleton->hdf, dataset, "flag_values", H5T_NATIVE_INT32, count, values);
    hdf_set_text(&skeleton->hdf, dataset, "flag_meanings", join(&skeleton->arena, words, count, " "));
}

static void add_result(Skeleton *skeleton, Variable variable) {
    static const Dimension of_axis[] = {[AXIS_INPUT] = BY_INPUT,
                                        [AXIS_PARAMETER] = BY_PARAMETER,
                                        [AXIS_PROBE] = BY_PROBE,
                                        [AXIS_DECISION] = BY_DECISION,
                                        [AXIS_RESPONSE] = BY_RESPONSE};
    const VariableInfo *info = &variables[variable];
    Dimension dimensions[MAX_DIMENSIONS] = {BY_CONDITION, BY_EXPERIMENT};
    int rank = 2;
    if (info->per_step)
        dimensions[rank++] = BY_STEP;
    if (info->axis != AXIS_NONE)
        dimensions[rank++] = of_axis[info->axis];
    hid_t dataset = add_variable(skeleton, info->name, hdf_variable_type(variable), rank, dimensions, NULL);
    if (info->flags)
        add_flags(skeleton, dataset, info->flags);
    finish_variable(skeleton, dataset, info->long_name, info->units);
}

static void add_results(Skeleton *skeleton) {
    add_status(skeleton);
    add_checksums(skeleton);
    for (int variable = 0; variable < VARIABLE_COUNT; variable++)
        if (skeleton->catalog->recorded[variable])
            add_result(skeleton, variable);
    if (catalog_has_probes(skeleton->catalog)) {
        hid_t dataset = add_variable(skeleton, "probe_x", H5T_NATIVE_DOUBLE, 3,
                                     (Dimension[]){BY_CONDITION, BY_PROBE, BY_INPUT}, NULL);
        finish_variable(skeleton, dataset, "inputs that stand for the target", variables[VARIABLE_X].units);
    }
}

static void add_attributes(Skeleton *skeleton) {
    const Catalog *catalog = skeleton->catalog;
    Hdf *hdf = &skeleton->hdf;
    Arena *arena = &skeleton->arena;
    hdf_set_attribute(hdf, hdf->file, "format_version", H5T_NATIVE_INT32, 1, &(int32_t){FORMAT_VERSION});
    hdf_set_text(hdf, hdf->file, "study", catalog->studies.items[0]);
    hdf_set_text(hdf, hdf->file, "history", join(arena, catalog->history.items, catalog->history.count, "\n"));
    hdf_set_attribute(hdf, hdf->file, "seed", H5T_NATIVE_UINT64, 1, &catalog->seed);
    hdf_set_attribute(hdf, hdf->file, "experiments", H5T_NATIVE_UINT64, 1, &catalog->experiments);
    hdf_set_attribute(hdf, hdf->file, "shard_index", H5T_NATIVE_UINT64, 1, &catalog->shard_index);
    hdf_set_attribute(hdf, hdf->file, "shard_count", H5T_NATIVE_UINT64, 1, &catalog->shard_count);
    hdf_set_attribute(hdf, hdf->file, "numerics_version", H5T_NATIVE_UINT64, 1, &catalog->numerics_version);
    hdf_set_text(hdf, hdf->file, "baseline", catalog->baseline);
    if (*catalog->groups)
        hdf_set_text(hdf, hdf->file, "groups", catalog->groups);
    if (catalog->warnings.count > 0)
        hdf_set_text(hdf, hdf->file, "warnings", join(arena, catalog->warnings.items, catalog->warnings.count, "\n"));
    Text of_design = {0};
    for (const Setting *setting = settings; setting->name; setting++)
        if (setting->steers_design)
            text_join(&of_design, " ", setting->name);
    hdf_set_text(hdf, hdf->file, "design_settings", text_keep(&of_design, arena));
    for (size_t i = 1; i < catalog->studies.count; i++)
        hdf_set_text(hdf, hdf->file, arena_format(arena, "other_study_%zu", i), catalog->studies.items[i]);
    /* Attributes, because netCDF's readers refuse a text variable that is not UTF-8, as a spreadsheet's CSV may be. */
    for (size_t i = 0; i < catalog->table_count; i++) {
        hdf_set_text(hdf, hdf->file, arena_format(arena, "table_%zu_name", i + 1), catalog->tables[i].name);
        hdf_set_text(hdf, hdf->file, arena_format(arena, "table_%zu_text", i + 1), catalog->tables[i].text);
    }
}

bool skeleton_create(const char *path, const char *name, const Catalog *catalog, Error *error) {
    Skeleton skeleton = {.hdf = hdf_create(path), .catalog = catalog};
    if (!skeleton.hdf.failed) {
        add_attributes(&skeleton);
        add_scales(&skeleton);
        add_labels(&skeleton);
        add_settings(&skeleton);
        add_candidate_counts(&skeleton);
        add_results(&skeleton);
    }
    for (int dimension = 0; dimension < BY_COUNT; dimension++)
        if (skeleton.scales[dimension] > 0)
            hdf_check(&skeleton.hdf, H5Dclose(skeleton.scales[dimension]));
    hdf_close_with_padding(&skeleton.hdf, path, seal_size(MAX_EXTENTS));
    arena_free(&skeleton.arena);
    return !skeleton.hdf.failed || fail(error, ERROR_MACHINE, "%s: cannot write: %s", name, skeleton.hdf.reason);
}
