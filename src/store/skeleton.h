/* The part of a results file that never changes: coordinates, attributes, and a fixed place for every number. */
#pragma once

#include "store/catalog.h"

/* Leaves the results and the seal unwritten. `name` is what a message calls the file. */
bool skeleton_create(const char *path, const char *name, const Catalog *catalog, Error *error);
