/* Builds a new results file from nothing or from other files, and only then lets it take the output's place. */
#pragma once

#include "store/catalog.h"
#include "store/output.h"
#include "store/reader.h"

/* Called before a file is built, which takes minutes if it is large. */
typedef void BuildNotice(const char *name, double bytes, bool copies_results);

typedef struct {
    const Catalog *catalog; /* of the new file: it covers every part's */
    const Study *study;     /* gives probe_x for the conditions that it has; may be NULL */
    /* Results come from `earlier`, which may be NULL and whose damage has been found, and then from the parts, whose
     * damage is found and printed. Where they overlap, the first intact copy of an experiment counts. */
    ResultsReader *earlier;
    size_t part_count;
    const char *const *parts;
    BuildNotice *notice; /* may be NULL */
} Assembly;

/* The output must be locked. It is left as it was by a failure, and by a signal to stop. */
bool assemble(Output *output, const Assembly *assembly, Error *error);
