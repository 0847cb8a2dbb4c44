/* What all stages of loading a study share. A function that takes a Loader reports a failure in its `error`.
 *
 * load.c drives the stages: the text becomes a tree (document.h), whose truths and models are parsed (spec.h) and
 * whose lists are crossed (crossing.h). Each condition then reads its settings (settings.h), applies its overrides
 * (overrides.h), compiles its truth and model against its inputs (pairing.h), and is checked whole (checks.h). */
#pragma once

#include "formula/syntax.h"
#include "study/csv/table.h"
#include "study/yaml/document.h"

typedef struct Spec Spec;

/* The truths, or the models. */
typedef struct {
    size_t count;
    const char **names;
    const Spec *specs;
    Index index;
} SpecList;

/* A word that some conditions may pass over, but not all. */
typedef struct {
    const Item *word;
    const char *complaint;
} Use;

typedef struct {
    Study *study;
    Arena *arena;  /* the study's */
    Arena scratch; /* ends with the loading */
    Error *error;
    bool truth_optional, stress;
    Pool pool;
    Cache cache;
    size_t spent;

    const SourceFile *given_files; /* NULL to read from the file system */
    size_t given_count;
    SourceFile *files;
    size_t file_capacity;
    const char **warnings;
    size_t warning_capacity;

    const Item *root, *inputs, *designs, *decisions, *given, *hidden;
    struct DesignLine *design_lines; /* room for one condition's */
    Use *uses;
    size_t use_count, use_capacity;
    SpecList truths, models;
    Names names_with_roles;
    char *record_meaning; /* every condition points to it, and it is written last: the default depends on them all */
} Loader;

/* Names a piece of work by what it was made from. Lists and texts take part through their interned addresses. */
typedef struct {
    const char *what;
    const void *source, *context;
    size_t number;
} Work;

const void *recall(const Loader *loader, Work work);
/* Returns the result. */
const void *remember(Loader *loader, Work work, const void *result);

/* Accounts for memory, or for as much time, that a short study can ask for many times over. Fails past the limit. */
bool spend(Loader *loader, size_t count, size_t size, Place place);

/* Notes whether a condition found a use for the word. The check fails for the first word that none did. */
void loader_note_use(Loader *loader, const Item *word, bool used, const char *complaint);
bool loader_check_uses(Loader *loader);

/* Adds to the study's warnings, unless it has this one. */
void loader_warn(Loader *loader, Place place, const char *format, ...) PRINTF_LIKE(3);

/* Interns the text and frees it. */
const char *intern_text(Loader *loader, Text *text);
/* An address that equal lists share. The names must be interned. */
const void *names_identity(Loader *loader, Names names);

/* A table's path as messages show it, and its text. Each is read once, and is kept among the study's files. */
const SourceFile *loader_table_file(Loader *loader, const Item *name);
/* Adds a file to the study's. */
void loader_keep_file(Loader *loader, SourceFile file);

void loader_free(Loader *loader);
