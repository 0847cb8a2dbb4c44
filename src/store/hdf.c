#include "store/hdf.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool hdf_fail(Hdf *hdf, const char *format, ...) {
    if (!hdf->failed) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(hdf->reason, sizeof hdf->reason, format, arguments);
        va_end(arguments);
    }
    hdf->failed = true;
    return false;
}

static herr_t keep_innermost(unsigned depth, const H5E_error2_t *entry, void *hdf) {
    (void)depth;
    /* A failed system call is described at length, with its cause in quotes. */
    const char *quoted = strstr(entry->desc, "error message = '");
    if (quoted) {
        quoted = strchr(quoted, '\'') + 1;
        hdf_fail(hdf, "%.*s", (int)strcspn(quoted, "'"), quoted);
    }
    hdf_fail(hdf, "%.*s", (int)strcspn(entry->desc, ":\n"), entry->desc);
    return 0;
}

hid_t hdf_check(Hdf *hdf, hid_t result) {
    if (result < 0 && !hdf->failed) {
        H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, hdf);
        hdf_fail(hdf, "HDF5 gives no reason");
    }
    return result;
}

void hdf_release(hid_t identifier) {
    if (identifier > 0)
        H5Idec_ref(identifier);
}

static Hdf start(void) {
    /* HDF5's own lock would set readers and the writer against each other, and many cluster file systems refuse it.
     * The variable outranks any property list, and is read when the library starts. */
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1);
    /* Its exit handler crashes on a file that could not be written. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);

    Hdf hdf = {.text_type = H5Tcopy(H5T_C_S1)};
    hdf_check(&hdf, H5Tset_size(hdf.text_type, H5T_VARIABLE));
    hdf_check(&hdf, H5Tset_cset(hdf.text_type, H5T_CSET_UTF8));
    return hdf;
}

Hdf hdf_open(const char *path) {
    Hdf hdf = start();
    hdf.file = hdf_check(&hdf, H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT));
    return hdf;
}

/* netCDF-4 asks that the order in which things were created be kept. */
static const unsigned ORDERED = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;

static hid_t creation_properties(Hdf *hdf, hid_t kind) {
    hid_t properties = H5Pcreate(kind);
    hdf_check(hdf, H5Pset_attr_creation_order(properties, ORDERED));
    hdf_check(hdf, H5Pset_obj_track_times(properties, false));
    return properties;
}

Hdf hdf_create(const char *path) {
    Hdf hdf = start();
    hid_t properties = creation_properties(&hdf, H5P_FILE_CREATE);
    hdf_check(&hdf, H5Pset_link_creation_order(properties, ORDERED));
    hdf.file = hdf_check(&hdf, H5Fcreate(path, H5F_ACC_TRUNC, properties, H5P_DEFAULT));
    hdf_release(properties);
    return hdf;
}

void hdf_close(Hdf *hdf) {
    hdf_release(hdf->text_type);
    if (hdf->file >= 0)
        hdf_check(hdf, H5Fclose(hdf->file));
    hdf->file = hdf->text_type = H5I_INVALID_HID;
}

/* Opened again, since closing a new file still adds to it. */
void hdf_close_with_padding(Hdf *hdf, const char *path, size_t bytes) {
    hdf_close(hdf);
    if (hdf->failed)
        return;
    hdf->file = hdf_check(hdf, H5Fopen(path, H5F_ACC_RDWR, H5P_DEFAULT));
    hdf_check(hdf, H5Fincrement_filesize(hdf->file, bytes));
    hdf_close(hdf);
}

static size_t volume(int rank, const hsize_t *shape) {
    size_t count = 1;
    for (int i = 0; i < rank; i++)
        count *= shape[i];
    return count;
}

hid_t hdf_add_dataset(Hdf *hdf, const char *name, hid_t type, int rank, const hsize_t *shape, const void *values) {
    hid_t space = H5Screate_simple(rank, shape, NULL), properties = creation_properties(hdf, H5P_DATASET_CREATE);
    if (type != hdf->text_type) {
        hdf_check(hdf, H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY));
        hdf_check(hdf, H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER));
    }
    hid_t dataset = hdf_check(hdf, H5Dcreate2(hdf->file, name, type, space, H5P_DEFAULT, properties, H5P_DEFAULT));
    if (values && volume(rank, shape) > 0)
        hdf_check(hdf, H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    hdf_release(properties);
    hdf_release(space);
    return dataset;
}

void hdf_set_attribute(Hdf *hdf, hid_t object, const char *name, hid_t type, size_t count, const void *values) {
    hid_t space = count == 1 ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, (hsize_t[]){count}, NULL);
    hid_t attribute = hdf_check(hdf, H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    hdf_check(hdf, H5Awrite(attribute, type, values));
    hdf_release(attribute);
    hdf_release(space);
}

void hdf_set_text(Hdf *hdf, hid_t object, const char *name, const char *text) {
    hdf_set_attribute(hdf, object, name, hdf->text_type, 1, &text);
}

bool hdf_has_attribute(Hdf *hdf, const char *name) {
    return !hdf->failed && hdf_check(hdf, H5Aexists(hdf->file, name)) > 0;
}

static void get_attribute(Hdf *hdf, const char *name, hid_t type, void *value) {
    hid_t attribute = H5Aopen(hdf->file, name, H5P_DEFAULT), space = H5Aget_space(attribute);
    if (H5Sget_simple_extent_npoints(space) != 1 || H5Aread(attribute, type, value) < 0)
        hdf_fail(hdf, "its attribute %s is missing or altered", name);
    hdf_release(space);
    hdf_release(attribute);
}

uint64_t hdf_get_number(Hdf *hdf, const char *name) {
    uint64_t number = 0;
    get_attribute(hdf, name, H5T_NATIVE_UINT64, &number);
    return number;
}

static char *take_text(char *text, Arena *arena) {
    char *copy = arena_format(arena, "%s", text ? text : "");
    H5free_memory(text);
    return copy;
}

char *hdf_get_text(Hdf *hdf, const char *name, Arena *arena) {
    char *text = NULL;
    get_attribute(hdf, name, hdf->text_type, &text);
    return take_text(text, arena);
}

/* Returns the rank, which is negative if there is no such dataset. */
static int read_shape(hid_t dataset, hsize_t shape[H5S_MAX_RANK]) {
    hid_t space = H5Dget_space(dataset);
    int rank = H5Sget_simple_extent_dims(space, shape, NULL);
    hdf_release(space);
    return rank;
}

bool hdf_has_dataset(Hdf *hdf, const char *name) {
    return hdf_check(hdf, H5Lexists(hdf->file, name, H5P_DEFAULT)) > 0;
}

hid_t hdf_open_dataset(Hdf *hdf, const char *name, int rank, const hsize_t *shape) {
    hsize_t found[H5S_MAX_RANK];
    hid_t dataset = H5Dopen2(hdf->file, name, H5P_DEFAULT);
    if (read_shape(dataset, found) != rank || memcmp(found, shape, (size_t)rank * sizeof *shape) != 0)
        hdf_fail(hdf, "its variable %s is missing or has the wrong shape", name);
    return dataset;
}

size_t hdf_length(Hdf *hdf, const char *name) {
    hsize_t shape[H5S_MAX_RANK];
    hid_t dataset = H5Dopen2(hdf->file, name, H5P_DEFAULT);
    int rank = read_shape(dataset, shape);
    hdf_release(dataset);
    if (rank != 1)
        hdf_fail(hdf, "it has no coordinate %s", name);
    return hdf->failed ? 0 : shape[0];
}

const char **hdf_read_texts(Hdf *hdf, const char *name, int rank, const hsize_t *shape, Arena *arena) {
    size_t count = volume(rank, shape);
    char **texts = ARENA_NEW(arena, char *, count);
    hid_t dataset = hdf_open_dataset(hdf, name, rank, shape);
    if (!hdf->failed && count > 0 &&
        hdf_check(hdf, H5Dread(dataset, hdf->text_type, H5S_ALL, H5S_ALL, H5P_DEFAULT, texts)) < 0)
        memset(texts, 0, count * sizeof *texts);
    hdf_release(dataset);
    for (size_t i = 0; i < count; i++)
        texts[i] = take_text(texts[i], arena);
    return (const char **)texts;
}

typedef struct {
    hid_t memory, file;
} Slab;

static Slab select_slab(Hdf *hdf, hid_t dataset, const hsize_t *start, const hsize_t *shape) {
    hid_t file = H5Dget_space(dataset);
    hdf_check(hdf, H5Sselect_hyperslab(file, H5S_SELECT_SET, start, NULL, shape, NULL));
    return (Slab){H5Screate_simple(H5Sget_simple_extent_ndims(file), shape, NULL), file};
}

void hdf_read_slab(Hdf *hdf, hid_t dataset, hid_t type, const hsize_t *start, const hsize_t *shape, void *values) {
    Slab slab = select_slab(hdf, dataset, start, shape);
    hdf_check(hdf, H5Dread(dataset, type, slab.memory, slab.file, H5P_DEFAULT, values));
    hdf_release(slab.memory);
    hdf_release(slab.file);
}

void hdf_write_slab(Hdf *hdf, hid_t dataset, hid_t type, const hsize_t *start, const hsize_t *shape,
                    const void *values) {
    Slab slab = select_slab(hdf, dataset, start, shape);
    hdf_check(hdf, H5Dwrite(dataset, type, slab.memory, slab.file, H5P_DEFAULT, values));
    hdf_release(slab.memory);
    hdf_release(slab.file);
}

int hdf_variable_shape(const Catalog *catalog, Variable variable, hsize_t shape[MAX_DIMENSIONS]) {
    int rank = 0;
    shape[rank++] = catalog->conditions.count;
    shape[rank++] = catalog_span(catalog).count;
    if (variables[variable].per_step)
        shape[rank++] = catalog->steps + 1;
    if (variables[variable].axis != AXIS_NONE)
        shape[rank++] = catalog_axis_length(catalog, variables[variable].axis);
    return rank;
}

hid_t hdf_variable_type(Variable variable) {
    return variables[variable].index ? H5T_NATIVE_INT32 : H5T_NATIVE_DOUBLE;
}
