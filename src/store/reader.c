#include "store/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/hdf.h"

struct Reader {
    const char *path;
    Hdf hdf;
    Catalog catalog;
    hid_t status_dataset, probe_dataset, datasets[VARIABLE_COUNT];
    uint8_t *status;
};

static Names read_names(Hdf *hdf, const char *dimension, Arena *scratch) {
    hsize_t count = hdf_length(hdf, dimension);
    return (Names){.count = count, .items = hdf_read_texts(hdf, dimension, 1, &count, scratch)};
}

static void read_axis(Reader *reader, const char *dimension, Names *names, Arena *scratch) {
    Names found = read_names(&reader->hdf, dimension, scratch);
    for (size_t i = 0; i < found.count; i++)
        catalog_add_name(&reader->catalog, names, found.items[i]);
}

static void read_conditions(Reader *reader, Arena *scratch) {
    Hdf *hdf = &reader->hdf;
    Names names = read_names(hdf, "condition", scratch), keys = read_names(hdf, "setting", scratch);
    hsize_t shape[] = {names.count, keys.count};
    const char **values = hdf_read_texts(hdf, "settings", 2, shape, scratch), **labels[LABEL_COUNT];
    for (int label = 0; label < LABEL_COUNT; label++)
        labels[label] = hdf_read_texts(hdf, label_names[label], 1, shape, scratch);

    Entry *settings = ARENA_NEW(scratch, Entry, keys.count);
    for (size_t i = 0; i < names.count; i++) {
        Listing listing = {.settings = settings};
        for (int label = 0; label < LABEL_COUNT; label++)
            listing.labels[label] = labels[label][i];
        for (size_t j = 0; j < keys.count; j++)
            if (*values[i * keys.count + j])
                settings[listing.setting_count++] = (Entry){keys.items[j], values[i * keys.count + j]};
        catalog_add_condition(&reader->catalog, names.items[i], &listing);
    }
}

/* NULL if there is no such attribute. */
static const char *optional_text(Hdf *hdf, const char *name, Arena *scratch) {
    return hdf_has_attribute(hdf, name) ? hdf_get_text(hdf, name, scratch) : NULL;
}

static void read_sources(Reader *reader, Arena *scratch) {
    Hdf *hdf = &reader->hdf;
    Catalog *catalog = &reader->catalog;
    const char *text = hdf_get_text(hdf, "study", scratch);
    for (size_t i = 1; text; i++) {
        catalog_add_name(catalog, &catalog->studies, text);
        text = optional_text(hdf, arena_format(scratch, "other_study_%zu", i), scratch);
    }

    char *rest = NULL, *history = hdf_get_text(hdf, "history", scratch);
    for (char *line = strtok_r(history, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        catalog_add_name(catalog, &catalog->history, line);
}

static void read_catalog(Reader *reader) {
    Hdf *hdf = &reader->hdf;
    Catalog *catalog = &reader->catalog;
    catalog->seed = hdf_get_number(hdf, "seed");
    catalog->experiments = hdf_get_number(hdf, "experiments");
    catalog->shard_index = hdf_get_number(hdf, "shard_index");
    catalog->shard_count = hdf_get_number(hdf, "shard_count");
    if (catalog->shard_index >= catalog->shard_count)
        hdf_fail(hdf, "its shard is out of range");
    catalog->steps = hdf_length(hdf, "step") - 1;

    Arena scratch = {0};
    read_axis(reader, "input", &catalog->inputs, &scratch);
    read_axis(reader, "parameter", &catalog->parameters, &scratch);
    read_conditions(reader, &scratch);
    read_sources(reader, &scratch);
    arena_free(&scratch);
}

static void open_datasets(Reader *reader) {
    Hdf *hdf = &reader->hdf;
    Catalog *catalog = &reader->catalog;
    hsize_t shape[MAX_RANK] = {catalog->conditions.count, catalog_span(catalog).count};
    reader->status_dataset = hdf_open_dataset(hdf, "status", 2, shape);
    for (int variable = 0; variable < VARIABLE_COUNT; variable++) {
        const char *name = variables[variable].name;
        bool required = variables[variable].always && !variables[variable].applies;
        catalog->recorded[variable] = required || H5Lexists(hdf->file, name, H5P_DEFAULT) > 0;
        if (catalog->recorded[variable])
            reader->datasets[variable] =
                hdf_open_dataset(hdf, name, hdf_variable_shape(catalog, variable, shape), shape);
    }
    if (catalog_has_probes(catalog))
        reader->probe_dataset = hdf_open_dataset(
            hdf, "probe_x", 3, (hsize_t[]){catalog->conditions.count, PROBE_COUNT, catalog->inputs.count});
}

/* All at once and before any result, since HDF5 reads ahead: it must not hold a row from before its status. */
static void read_status(Reader *reader) {
    size_t count = reader->catalog.conditions.count * catalog_span(&reader->catalog).count;
    reader->status = NEW(uint8_t, count);
    if (count > 0)
        hdf_check(&reader->hdf,
                  H5Dread(reader->status_dataset, H5T_NATIVE_INT8, H5S_ALL, H5S_ALL, H5P_DEFAULT, reader->status));
}

static bool check_sound(const Reader *reader, Error *error) {
    return !reader->hdf.failed ||
           fail_at(error, (Place){reader->path, 0}, "damaged, or changed by another program (%s)", reader->hdf.reason);
}

static bool load(Reader *reader, Error *error) {
    Hdf *hdf = &reader->hdf;
    Place place = {reader->path, 0};
    if (hdf->failed)
        return fail_at(error, place, "not a results file of albatross, or a damaged one (%s)", hdf->reason);
    if (!hdf_has_attribute(hdf, "format_version") || !hdf_has_attribute(hdf, "study"))
        return fail_at(error, place, "an HDF5 file, but not one that albatross wrote");
    uint64_t version = hdf_get_number(hdf, "format_version");
    if (version > FORMAT_VERSION)
        return fail_at(error, place, "has format_version %" PRIu64 ", which needs a newer albatross", version);

    read_catalog(reader);
    if (!hdf->failed)
        open_datasets(reader);
    if (!hdf->failed)
        read_status(reader);
    return check_sound(reader, error);
}

Reader *reader_open(const char *path, Error *error) {
    struct stat facts;
    if (stat(path, &facts) != 0 || access(path, R_OK) != 0) {
        fail_at(error, (Place){path, 0}, "cannot read: %s", strerror(errno));
        return NULL;
    }
    if (!S_ISREG(facts.st_mode)) {
        fail_at(error, (Place){path, 0}, "not an ordinary file");
        return NULL;
    }
    Reader *reader = NEW(Reader, 1);
    reader->path = path;
    reader->hdf = hdf_open(path);
    if (load(reader, error))
        return reader;
    reader_close(reader);
    return NULL;
}

void reader_close(Reader *reader) {
    if (!reader)
        return;
    hdf_release(reader->status_dataset);
    hdf_release(reader->probe_dataset);
    for (int variable = 0; variable < VARIABLE_COUNT; variable++)
        hdf_release(reader->datasets[variable]);
    hdf_close(&reader->hdf);
    catalog_free(&reader->catalog);
    free(reader->status);
    free(reader);
}

const Catalog *reader_catalog(const Reader *reader) {
    return &reader->catalog;
}

bool reader_add_to(Reader *reader, Catalog *catalog, Error *error) {
    Hdf *hdf = &reader->hdf;
    Arena scratch = {0};
    const char *text = NULL;
    for (size_t i = 1; (text = optional_text(hdf, arena_format(&scratch, "table_%zu_text", i), &scratch)); i++) {
        const char *name = hdf_get_text(hdf, arena_format(&scratch, "table_%zu_name", i), &scratch);
        catalog_add_table(catalog, (SourceFile){name, text, strlen(text)});
    }
    arena_free(&scratch);
    catalog_absorb(catalog, &reader->catalog);
    return check_sound(reader, error);
}

uint8_t *reader_status(const Reader *reader, size_t condition) {
    return reader->status + condition * catalog_span(&reader->catalog).count;
}

static bool read_doubles(Reader *reader, hid_t dataset, const hsize_t *start, const hsize_t *shape, double *values,
                         Error *error) {
    hdf_read_slab(&reader->hdf, dataset, H5T_NATIVE_DOUBLE, start, shape, values);
    return !reader->hdf.failed || fail(error, ERROR_MACHINE, "%s: cannot read: %s", reader->path, reader->hdf.reason);
}

bool reader_rows(Reader *reader, Variable variable, size_t condition, size_t first, size_t count, double *values,
                 Error *error) {
    hsize_t shape[MAX_RANK];
    hdf_variable_shape(&reader->catalog, variable, shape);
    shape[0] = 1;
    shape[1] = count;
    return read_doubles(reader, reader->datasets[variable], (hsize_t[MAX_RANK]){condition, first}, shape, values,
                        error);
}

bool reader_finals(Reader *reader, Variable variable, size_t condition, size_t first, size_t count, double *values,
                   Error *error) {
    return read_doubles(reader, reader->datasets[variable], (hsize_t[]){condition, first, reader->catalog.steps},
                        (hsize_t[]){1, count, 1}, values, error);
}

bool reader_probes(Reader *reader, size_t condition, double *inputs, Error *error) {
    return read_doubles(reader, reader->probe_dataset, (hsize_t[]){condition, 0, 0},
                        (hsize_t[]){1, PROBE_COUNT, reader->catalog.inputs.count}, inputs, error);
}

static bool locate(hid_t dataset, hid_t type, off_t *offset) {
    hid_t stored = H5Dget_type(dataset), space = H5Dget_space(dataset);
    haddr_t address = H5Dget_offset(dataset);
    bool plain = H5Tequal(stored, type) > 0 && (address != HADDR_UNDEF || H5Sget_simple_extent_npoints(space) == 0);
    hdf_release(stored);
    hdf_release(space);
    *offset = (off_t)address;
    return plain;
}

bool reader_offsets(const Reader *reader, Offsets *offsets) {
    *offsets = (Offsets){0};
    for (int variable = 0; variable < VARIABLE_COUNT; variable++)
        if (reader->catalog.recorded[variable] &&
            !locate(reader->datasets[variable], hdf_variable_type(variable), &offsets->variables[variable]))
            return false;
    return locate(reader->status_dataset, H5T_NATIVE_INT8, &offsets->status) &&
           (!catalog_has_probes(&reader->catalog) ||
            locate(reader->probe_dataset, H5T_NATIVE_DOUBLE, &offsets->probes));
}
