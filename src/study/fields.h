/* The keys of the top level and of each condition, with --set applied. */
#pragma once

#include "study/compile/loader.h"

typedef struct {
    const Item *key, *value;
    bool listed; /* its value goes into the condition's name */
} Field;

typedef struct {
    size_t count;
    const Field *fields;
} Fields;

/* The KEY=VALUE options. Of two with one key, the later holds. */
bool fields_from_options(Loader *loader, const StudyOptions *options, Fields *assignments);

/* Refuses unknown keys. Assignments replace values; at the top level, those with no key to replace come last. */
bool fields_read(Loader *loader, const Item *mapping, Fields assignments, bool top_level, Fields *fields);

/* A condition's own fields among the top level's settings and overrides, in written order. */
Fields fields_inherit(Loader *loader, Fields top_level, Fields own);

/* NULL if there is no such key. */
const Item *fields_get(Fields fields, const char *key);

/* The NAME of a key model.NAME, truth.NAME or design.NAME, else NULL. */
const char *override_name(const char *key);
