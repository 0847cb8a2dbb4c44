/* Builds a new results file from nothing or from other files, and only then lets it take the output's place. */
#pragma once

#include "store/catalog.h"
#include "store/output.h"

/* Called before a file is built, which takes minutes if it is large. */
typedef void BuildNotice(const char *name, double bytes, bool copies_results);

typedef struct {
    const Catalog *catalog; /* of the new file: it covers every part's */
    const Study *study;     /* gives probe_x for the conditions that it has; may be NULL */
    size_t part_count;      /* where parts overlap, the first to have finished an experiment gives it */
    const char *const *parts;
    BuildNotice *notice; /* may be NULL */
} Assembly;

/* The output must be locked. It is left as it was by a failure, and by a signal to stop. */
bool assemble(Output *output, const Assembly *assembly, Error *error);
