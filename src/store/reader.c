#include "store/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "process/child.h"
#include "store/hdf.h"

enum { BATCH_VALUES = 1 << 18 };
/* Processor time for reading a structure that may be damaged: some, and more for a larger file, up to a limit. */
static const double LEAST_PROBE_SECONDS = 2, MOST_PROBE_SECONDS = 60, PROBE_BYTES_A_SECOND = 5e6;

struct ResultsReader {
    const char *path;
    Hdf hdf;
    Catalog catalog;
    SealState seal;
    hid_t checksum_dataset, probe_dataset, datasets[VARIABLE_COUNT];
    uint8_t *status;
    double *records;
    size_t record_capacity;
};

static NameList read_names(Hdf *hdf, const char *dimension, Arena *scratch) {
    hsize_t count = hdf_length(hdf, dimension);
    return (NameList){.count = count, .items = hdf_read_texts(hdf, dimension, 1, &count, scratch)};
}

static void read_axis(ResultsReader *reader, const char *dimension, NameList *names, Arena *scratch) {
    NameList found = read_names(&reader->hdf, dimension, scratch);
    for (size_t i = 0; i < found.count; i++)
        catalog_add_name(&reader->catalog, names, found.items[i]);
}

static const int32_t *read_candidate_counts(Hdf *hdf, hsize_t count, Arena *scratch) {
    int32_t *counts = memset(ARENA_NEW(scratch, int32_t, count), -1, count * sizeof *counts);
    if (hdf_has_dataset(hdf, "candidate_count")) {
        hid_t dataset = hdf_open_dataset(hdf, "candidate_count", 1, &count);
        hdf_read_slab(hdf, dataset, H5T_NATIVE_INT32, (hsize_t[]){0}, &count, counts);
        hdf_release(dataset);
    }
    return counts;
}

static void read_conditions(ResultsReader *reader, Arena *scratch) {
    Hdf *hdf = &reader->hdf;
    NameList names = read_names(hdf, "condition", scratch), keys = read_names(hdf, "setting", scratch);
    hsize_t shape[] = {names.count, keys.count};
    const char **values = hdf_read_texts(hdf, "settings", 2, shape, scratch), **labels[LABEL_COUNT];
    for (int label = 0; label < LABEL_COUNT; label++)
        labels[label] = hdf_read_texts(hdf, label_names[label], 1, shape, scratch);
    const int32_t *candidate_counts = read_candidate_counts(hdf, names.count, scratch);

    Entry *settings = ARENA_NEW(scratch, Entry, keys.count);
    for (size_t i = 0; i < names.count; i++) {
        Listing listing = {.settings = settings, .candidate_count = candidate_counts[i]};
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

static void add_lines(Catalog *catalog, NameList *names, char *text) {
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        catalog_add_name(catalog, names, line);
}

static void read_sources(ResultsReader *reader, Arena *scratch) {
    Hdf *hdf = &reader->hdf;
    Catalog *catalog = &reader->catalog;
    const char *text = hdf_get_text(hdf, "study", scratch);
    for (size_t i = 1; text; i++) {
        catalog_add_name(catalog, &catalog->studies, text);
        text = optional_text(hdf, arena_format(scratch, "other_study_%zu", i), scratch);
    }

    add_lines(catalog, &catalog->history, hdf_get_text(hdf, "history", scratch));
    if (hdf_has_attribute(hdf, "warnings"))
        add_lines(catalog, &catalog->warnings, hdf_get_text(hdf, "warnings", scratch));
}

static void read_catalog(ResultsReader *reader) {
    Hdf *hdf = &reader->hdf;
    Catalog *catalog = &reader->catalog;
    catalog->seed = hdf_get_number(hdf, "seed");
    catalog->experiments = hdf_get_number(hdf, "experiments");
    catalog->shard_index = hdf_get_number(hdf, "shard_index");
    catalog->shard_count = hdf_get_number(hdf, "shard_count");
    if (catalog->shard_index >= catalog->shard_count)
        hdf_fail(hdf, "its shard is out of range");
    catalog->steps = hdf_length(hdf, "step") - 1;
    catalog->numerics_version =
        hdf_has_attribute(hdf, "numerics_version") ? hdf_get_number(hdf, "numerics_version") : 1;

    Arena scratch = {0};
    const char *baseline = optional_text(hdf, "baseline", &scratch);
    const char *groups = optional_text(hdf, "groups", &scratch);
    catalog_set_comparison(catalog, baseline ? baseline : "random", groups ? groups : "");
    if (hdf_has_dataset(hdf, "response"))
        read_axis(reader, "response", &catalog->responses, &scratch);
    if (hdf_has_dataset(hdf, "decision_name"))
        read_axis(reader, "decision_name", &catalog->decisions, &scratch);
    read_axis(reader, "input", &catalog->inputs, &scratch);
    read_axis(reader, "parameter", &catalog->parameters, &scratch);
    read_conditions(reader, &scratch);
    read_sources(reader, &scratch);
    arena_free(&scratch);
}

static hid_t open_status(ResultsReader *reader) {
    const Catalog *catalog = &reader->catalog;
    return hdf_open_dataset(&reader->hdf, "status", 2,
                            (hsize_t[]){catalog->conditions.count, catalog_span(catalog).count});
}

static void open_datasets(ResultsReader *reader) {
    Hdf *hdf = &reader->hdf;
    Catalog *catalog = &reader->catalog;
    if (hdf_has_dataset(hdf, "checksum"))
        reader->checksum_dataset =
            hdf_open_dataset(hdf, "checksum", 1, (hsize_t[]){catalog->conditions.count * catalog_span(catalog).count});
    for (int variable = 0; variable < VARIABLE_COUNT; variable++) {
        const char *name = variables[variable].name;
        hsize_t shape[MAX_DIMENSIONS];
        bool required = variables[variable].always && !variables[variable].applies;
        catalog->recorded[variable] = required || hdf_has_dataset(hdf, name);
        if (catalog->recorded[variable])
            reader->datasets[variable] =
                hdf_open_dataset(hdf, name, hdf_variable_shape(catalog, variable, shape), shape);
    }
    if (catalog_has_probes(catalog))
        reader->probe_dataset = hdf_open_dataset(
            hdf, "probe_x", 3, (hsize_t[]){catalog->conditions.count, PROBE_COUNT, catalog->inputs.count});
}

/* All at once and before any result, since HDF5 reads ahead: it must not hold a row from before its status. */
static void read_status(ResultsReader *reader) {
    hid_t dataset = open_status(reader);
    size_t count = reader->hdf.failed ? 0 : reader->catalog.conditions.count * catalog_span(&reader->catalog).count;
    reader->status = NEW(uint8_t, count);
    if (count > 0)
        hdf_check(&reader->hdf, H5Dread(dataset, H5T_NATIVE_INT8, H5S_ALL, H5S_ALL, H5P_DEFAULT, reader->status));
    hdf_release(dataset);
}

static bool check_sound(const ResultsReader *reader, Error *error) {
    return !reader->hdf.failed ||
           fail_at(error, (Place){reader->path, 0}, "damaged, or changed by another program (%s)", reader->hdf.reason);
}

static bool load(ResultsReader *reader, Error *error) {
    Hdf *hdf = &reader->hdf;
    Place place = {reader->path, 0};
    if (hdf->failed)
        return fail_at(error, place, "not a results file of albatross, or a damaged one (%s)", hdf->reason);
    if (!hdf_has_attribute(hdf, "format_version") || !hdf_has_attribute(hdf, "study"))
        return check_sound(reader, error) && fail_at(error, place, "an HDF5 file, but not one that albatross wrote");
    uint64_t version = hdf_get_number(hdf, "format_version");
    if (version > FORMAT_VERSION)
        return fail_at(error, place, "has format_version %" PRIu64 ", which needs a newer albatross", version);

    read_catalog(reader);
    if (!hdf->failed)
        read_status(reader);
    if (!hdf->failed)
        open_datasets(reader);
    return check_sound(reader, error);
}

ResultsReader *reader_open_draft(const char *path, Error *error) {
    ResultsReader *reader = NEW(ResultsReader, 1);
    reader->path = path;
    reader->hdf = hdf_open(path);
    if (load(reader, error))
        return reader;
    reader_close(reader);
    return NULL;
}

static void read_structure(const void *path, void *error) {
    Catalog catalog = {0};
    ResultsReader *reader = reader_open_draft(path, error);
    if (reader)
        reader_add_to(reader, &catalog, error);
    reader_close(reader);
    catalog_free(&catalog);
}

/* HDF5 can crash or loop for ever on a damaged structure, so a child process goes first. */
static bool probe_structure(const char *path, double bytes, Error *error) {
    Error found = {0};
    double seconds = fmin(MOST_PROBE_SECONDS, LEAST_PROBE_SECONDS + bytes / PROBE_BYTES_A_SECOND);
    ChildEnd end = child_run(read_structure, path, &found, sizeof found, seconds);
    if (end == CHILD_DIED || end == CHILD_OUT_OF_TIME)
        return fail_at(error, (Place){path, 0}, "damaged, so that HDF5 cannot read it");
    if (found.kind != ERROR_NONE)
        *error = found;
    return found.kind == ERROR_NONE;
}

ResultsReader *reader_open(const char *path, Error *error) {
    struct stat facts;
    int descriptor = stat(path, &facts) == 0 ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    if (descriptor < 0) {
        fail_at(error, (Place){path, 0}, "cannot read: %s", strerror(errno));
        return NULL;
    }
    SealState seal = seal_check(descriptor);
    close(descriptor);
    if (!S_ISREG(facts.st_mode)) {
        fail_at(error, (Place){path, 0}, "not an ordinary file");
        return NULL;
    }
    if (seal != SEAL_INTACT && !probe_structure(path, (double)facts.st_size, error))
        return NULL;
    ResultsReader *reader = reader_open_draft(path, error);
    if (reader)
        reader->seal = seal;
    return reader;
}

void reader_close(ResultsReader *reader) {
    if (!reader)
        return;
    hdf_release(reader->checksum_dataset);
    hdf_release(reader->probe_dataset);
    for (int variable = 0; variable < VARIABLE_COUNT; variable++)
        hdf_release(reader->datasets[variable]);
    hdf_close(&reader->hdf);
    catalog_free(&reader->catalog);
    deallocate(reader->status);
    deallocate(reader->records);
    deallocate(reader);
}

const Catalog *reader_catalog(const ResultsReader *reader) {
    return &reader->catalog;
}

const char *reader_path(const ResultsReader *reader) {
    return reader->path;
}

SealState reader_seal(const ResultsReader *reader) {
    return reader->seal;
}

bool reader_add_to(ResultsReader *reader, Catalog *catalog, Error *error) {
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

uint8_t *reader_status(const ResultsReader *reader, size_t condition) {
    return reader->status + condition * catalog_span(&reader->catalog).count;
}

static bool read_slab(ResultsReader *reader, hid_t dataset, hid_t type, const hsize_t *start, const hsize_t *shape,
                      void *values, Error *error) {
    hdf_read_slab(&reader->hdf, dataset, type, start, shape, values);
    return !reader->hdf.failed || fail(error, ERROR_MACHINE, "%s: cannot read: %s", reader->path, reader->hdf.reason);
}

/* An open dataset answers from what it has read ahead, so `status` is never kept open. */
bool reader_current_status(ResultsReader *reader, Stretch stretch, uint8_t *status, Error *error) {
    hid_t dataset = open_status(reader);
    bool read = read_slab(reader, dataset, H5T_NATIVE_INT8, (hsize_t[]){stretch.condition, stretch.first},
                          (hsize_t[]){1, stretch.count}, status, error);
    hdf_release(dataset);
    return read;
}

bool reader_has_checksums(const ResultsReader *reader) {
    return reader->checksum_dataset > 0;
}

bool reader_checksums(ResultsReader *reader, Stretch stretch, uint64_t *checksums, Error *error) {
    hsize_t first = stretch.condition * catalog_span(&reader->catalog).count + stretch.first, count = stretch.count;
    return read_slab(reader, reader->checksum_dataset, H5T_NATIVE_UINT64, &first, &count, checksums, error);
}

size_t reader_batch(const ResultsReader *reader) {
    return larger(1, BATCH_VALUES / catalog_record_length(&reader->catalog));
}

bool reader_records(ResultsReader *reader, Stretch stretch, Records *records, Error *error) {
    const Catalog *catalog = &reader->catalog;
    double *values = reader->records = reserve(reader->records, &reader->record_capacity,
                                               stretch.count * catalog_record_length(catalog), sizeof(double));
    *records = (Records){0};
    for (int variable = 0; variable < VARIABLE_COUNT; variable++) {
        size_t length = catalog_row_length(catalog, variable);
        if (!catalog->recorded[variable] || length == 0)
            continue;
        hsize_t shape[MAX_DIMENSIONS], start[MAX_DIMENSIONS] = {stretch.condition, stretch.first};
        hdf_variable_shape(catalog, variable, shape);
        shape[0] = 1;
        shape[1] = stretch.count;
        if (!read_slab(reader, reader->datasets[variable], H5T_NATIVE_DOUBLE, start, shape, values, error))
            return false;
        records->values[variable] = values;
        records->pitch[variable] = length;
        values += stretch.count * length;
    }
    return true;
}

bool reader_finals(ResultsReader *reader, Variable variable, size_t column, Stretch stretch, double *values,
                   Error *error) {
    hsize_t start[MAX_DIMENSIONS] = {stretch.condition, stretch.first, column, column};
    if (variables[variable].per_step)
        start[2] = reader->catalog.steps;
    return read_slab(reader, reader->datasets[variable], H5T_NATIVE_DOUBLE, start, (hsize_t[]){1, stretch.count, 1, 1},
                     values, error);
}

bool reader_probes(ResultsReader *reader, size_t condition, double *inputs, Error *error) {
    return read_slab(reader, reader->probe_dataset, H5T_NATIVE_DOUBLE, (hsize_t[]){condition, 0, 0},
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

bool reader_offsets(const ResultsReader *reader, Offsets *offsets) {
    *offsets = (Offsets){0};
    for (int variable = 0; variable < VARIABLE_COUNT; variable++)
        if (reader->catalog.recorded[variable] &&
            !locate(reader->datasets[variable], hdf_variable_type(variable), &offsets->variables[variable]))
            return false;
    hid_t status = H5Dopen2(reader->hdf.file, "status", H5P_DEFAULT);
    bool plain = locate(status, H5T_NATIVE_INT8, &offsets->status);
    hdf_release(status);
    return plain &&
           (!reader_has_checksums(reader) ||
            locate(reader->checksum_dataset, H5T_NATIVE_UINT64, &offsets->checksums)) &&
           (!catalog_has_probes(&reader->catalog) ||
            locate(reader->probe_dataset, H5T_NATIVE_DOUBLE, &offsets->probes));
}
