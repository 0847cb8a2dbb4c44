#include "study/compile/loader.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/path.h"
#include "study/source.h"

enum { MAX_COMPILED_MIB = 512 };

static void work_key(Work work, Text *key) {
    const void *sources[] = {work.source, work.context};
    text_add_bytes(key, (const char *)sources, sizeof sources);
    text_add_bytes(key, (const char *)&work.number, sizeof work.number);
    text_add(key, work.what);
}

const void *recall(const Loader *loader, Work work) {
    Text key = {0};
    work_key(work, &key);
    const void *result = cache_get(&loader->cache, key.bytes, key.length);
    deallocate(key.bytes);
    return result;
}

const void *remember(Loader *loader, Work work, const void *result) {
    Text key = {0};
    work_key(work, &key);
    cache_put(&loader->cache, key.bytes, key.length, result);
    deallocate(key.bytes);
    return result;
}

bool spend(Loader *loader, size_t count, size_t size, Place place) {
    loader->spent += count * size;
    return loader->spent <= (size_t)MAX_COMPILED_MIB << 20 ||
           fail_at(loader->error, place,
                   "the conditions' formulas, grids and names come to more than the limit of %d MiB; split the study",
                   MAX_COMPILED_MIB);
}

void loader_note_use(Loader *loader, const Item *word, bool used, const char *complaint) {
    Work work = {used ? "used" : "passed over", .source = word};
    if (!used && !recall(loader, work)) {
        loader->uses = reserve(loader->uses, &loader->use_capacity, loader->use_count + 1, sizeof(Use));
        loader->uses[loader->use_count++] = (Use){word, complaint};
    }
    remember(loader, work, word);
}

bool loader_check_uses(Loader *loader) {
    for (size_t i = 0; i < loader->use_count; i++) {
        const Item *word = loader->uses[i].word;
        if (!recall(loader, (Work){"used", .source = word}))
            return fail_at(loader->error, word->place, "'%s': %s", excerpt(word->text).text, loader->uses[i].complaint);
    }
    return true;
}

void loader_warn(Loader *loader, Place place, const char *format, ...) {
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    Error warning;
    fail_at(&warning, place, "%s", message);
    const char *text = pool_intern(&loader->pool, warning.message, strlen(warning.message));
    Work work = {"warning", .source = text};
    if (recall(loader, work))
        return;
    size_t *count = &loader->study->warning_count;
    loader->warnings = reserve(loader->warnings, &loader->warning_capacity, *count + 1, sizeof text);
    loader->warnings[(*count)++] = remember(loader, work, text);
}

const char *intern_text(Loader *loader, Text *text) {
    const char *interned = pool_intern(&loader->pool, text->bytes, text->length);
    deallocate(text->bytes);
    *text = (Text){0};
    return interned;
}

const void *names_identity(Loader *loader, Names names) {
    return pool_intern(&loader->pool, names.names, names.count * sizeof *names.names);
}

void loader_keep_file(Loader *loader, SourceFile file) {
    Study *study = loader->study;
    loader->files = reserve(loader->files, &loader->file_capacity, study->file_count + 1, sizeof file);
    loader->files[study->file_count++] = file;
}

static bool find_given(Loader *loader, const Item *name, SourceFile *file) {
    for (size_t i = 1; i < loader->given_count; i++) {
        const SourceFile *given = &loader->given_files[i];
        if (equal(given->name, name->text)) {
            source_copy(given, loader->arena, file);
            return true;
        }
    }
    return fail_at(loader->error, name->place, "the table '%s' did not come with the study", excerpt(name->text).text);
}

const SourceFile *loader_table_file(Loader *loader, const Item *name) {
    Work work = {"file", .source = name->text};
    const SourceFile *known = recall(loader, work);
    if (known)
        return known;
    SourceFile *file = ARENA_NEW(&loader->scratch, SourceFile, 1);
    file->name = path_beside(loader->files[0].name, name->text, &loader->scratch);
    bool found = loader->given_files
                     ? find_given(loader, name, file)
                     : source_read(file->name, MAX_TABLE_BYTES, name->place, loader->arena, file, loader->error);
    if (!found && strchr(name->text, '('))
        error_append(loader->error, "; a distribution needs the input's name, as in {x: uniform(0, 1)}");
    if (!found || !source_check(file, file->name, MAX_TABLE_BYTES, loader->error))
        return NULL;
    loader_keep_file(loader, (SourceFile){name->text, file->text, file->size});
    return remember(loader, work, file);
}

void loader_free(Loader *loader) {
    arena_free(&loader->scratch);
    cache_free(&loader->pool.copies);
    cache_free(&loader->cache);
    index_free(&loader->truths.index);
    index_free(&loader->models.index);
    deallocate(loader->files);
    deallocate(loader->warnings);
    deallocate(loader->uses);
}
