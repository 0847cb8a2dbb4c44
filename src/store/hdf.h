/* HDF5 calls in the few forms that the results file needs. */
#pragma once

#include <hdf5.h>

#include "store/catalog.h"

enum { MAX_DIMENSIONS = 4, REASON_SIZE = 256 };

/* An open file. The first failure sticks and later calls do no harm, so one check at the end serves for many. */
typedef struct {
    hid_t file, text_type;
    bool failed;
    char reason[REASON_SIZE];
} Hdf;

/* Close it even if it failed. */
Hdf hdf_open(const char *path);
Hdf hdf_create(const char *path);
void hdf_close(Hdf *hdf);
/* Closes the file, and adds bytes at its end that HDF5 counts as the file's but never uses. */
void hdf_close_with_padding(Hdf *hdf, const char *path, size_t bytes);

/* Notes the failure if `result`, which an HDF5 call has just returned, is negative. Returns it. */
hid_t hdf_check(Hdf *hdf, hid_t result);
/* Returns false. */
bool hdf_fail(Hdf *hdf, const char *format, ...) PRINTF_LIKE(2);
/* Closes an identifier of any kind, if it is one. */
void hdf_release(hid_t identifier);

/* A contiguous dataset whose place in the file is fixed at once. Without `values`, nothing is written there. */
hid_t hdf_add_dataset(Hdf *hdf, const char *name, hid_t type, int rank, const hsize_t *shape, const void *values);
/* One value is stored as a scalar. */
void hdf_set_attribute(Hdf *hdf, hid_t object, const char *name, hid_t type, size_t count, const void *values);
void hdf_set_text(Hdf *hdf, hid_t object, const char *name, const char *text);

/* Of the root group. */
bool hdf_has_attribute(Hdf *hdf, const char *name);
uint64_t hdf_get_number(Hdf *hdf, const char *name);
char *hdf_get_text(Hdf *hdf, const char *name, Arena *arena);

bool hdf_has_dataset(Hdf *hdf, const char *name);
/* Fails unless the dataset has this shape. */
hid_t hdf_open_dataset(Hdf *hdf, const char *name, int rank, const hsize_t *shape);
size_t hdf_length(Hdf *hdf, const char *name);
/* Never NULL, nor any of its items. */
const char **hdf_read_texts(Hdf *hdf, const char *name, int rank, const hsize_t *shape, Arena *arena);
void hdf_read_slab(Hdf *hdf, hid_t dataset, hid_t type, const hsize_t *start, const hsize_t *shape, void *values);
void hdf_write_slab(Hdf *hdf, hid_t dataset, hid_t type, const hsize_t *start, const hsize_t *shape,
                    const void *values);

/* The shape of a result variable in a file with this catalog. Returns its rank. */
int hdf_variable_shape(const Catalog *catalog, Variable variable, hsize_t shape[MAX_DIMENSIONS]);
hid_t hdf_variable_type(Variable variable);
