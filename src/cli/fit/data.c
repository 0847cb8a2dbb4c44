#include "cli/fit/data.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "api/observation.h"
#include "base/files.h"
#include "base/path.h"
#include "cli/fit/data_checks.h"
#include "study/source.h"

static bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Names that start with a dot or a tilde are those of systems and spreadsheets. */
static bool is_table_name(const struct dirent *entry) {
    static const char *const endings[] = {".csv", ".tsv", ".txt", ".dat"};
    const char *ending = strrchr(entry->d_name, '.');
    return ending && !strchr(".~", *entry->d_name) &&
           names_have((Names){LENGTH(endings), endings}, ending, same_but_for_case);
}

static void add_path(Words *paths, size_t *capacity, const char *path) {
    paths->items = reserve(paths->items, capacity, paths->count + 1, sizeof *paths->items);
    paths->items[paths->count++] = path;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool add_folder(const char *folder, Arena *arena, Words *paths, size_t *capacity, Error *error) {
    DIR *entries = opendir(folder);
    if (!entries)
        return fail_at(error, (Place){folder, 0}, "cannot read it: %s", strerror(errno));
    const char *slash = *path_name(folder) ? "/" : "";
    size_t first = paths->count;
    for (const struct dirent *entry = readdir(entries); entry; entry = readdir(entries))
        if (is_table_name(entry))
            add_path(paths, capacity, arena_format(arena, "%s%s%s", folder, slash, entry->d_name));
    closedir(entries);
    size_t count = paths->count - first;
    if (count > 0)
        qsort(paths->items + first, count, sizeof *paths->items, compare_paths);
    return count > 0 || fail_at(error, (Place){folder, 0}, "the folder has no .csv, .tsv, .txt or .dat file");
}

static bool list_files(Words operands, Arena *arena, Data *data, Error *error) {
    size_t capacity = 0;
    bool sound = true;
    for (size_t i = 0; sound && i < operands.count; i++) {
        bool folder = is_folder(operands.items[i]);
        data->is_grouped |= folder || i > 0;
        if (folder)
            sound = add_folder(operands.items[i], arena, &data->paths, &capacity, error);
        else
            add_path(&data->paths, &capacity, operands.items[i]);
    }
    arena_adopt(arena, data->paths.items);
    return sound;
}

/* Its rows would count twice. */
static bool check_each_once(Words paths, Error *error) {
    Index seen = {0};
    bool sound = true;
    for (size_t i = 0; sound && i < paths.count; i++) {
        uint64_t identity[2];
        size_t known = seen.count;
        if (file_identity(paths.items[i], identity) && index_add(&seen, identity, sizeof identity) < known)
            sound = fail_at(error, (Place){paths.items[i], 0}, "this file is given twice");
    }
    index_free(&seen);
    return sound;
}

/* Files are known by their names, or by their paths if two have one name. */
static bool group_by_file(Data *data, Arena *arena, Error *error) {
    Index names = {0};
    bool distinct = true;
    for (size_t f = 0; f < data->paths.count; f++)
        distinct = index_add_new(&names, path_name(data->paths.items[f])) && distinct;
    index_free(&names);
    data->group_count = data->paths.count;
    data->groups = ARENA_NEW(arena, RowGroup, data->group_count);
    for (size_t f = 0; f < data->paths.count; f++) {
        const char *path = data->paths.items[f], *name = distinct ? path_name(path) : path;
        size_t count = data->files[f].inputs.count;
        if (data->is_grouped && !is_utf8(name))
            return fail_at(error, (Place){path, 0}, "the file's name is not UTF-8 text; rename it");
        data->groups[f] = (RowGroup){data->is_grouped ? name : NULL, count, ARENA_NEW(arena, DataRow, count)};
        for (size_t row = 0; row < count; row++)
            data->groups[f].rows[row] = (DataRow){&data->files[f], row};
    }
    return true;
}

static void group_by_column(Data *data, Arena *arena) {
    Index names = {0};
    size_t capacity = 0;
    for (const Observations *file = data->files; file < data->files + data->paths.count; file++) {
        for (size_t row = 0; row < file->inputs.count; row++) {
            size_t g = index_add(&names, file->groups[row], strlen(file->groups[row]));
            data->groups = reserve(data->groups, &capacity, g + 1, sizeof *data->groups);
            if (g == data->group_count)
                data->groups[data->group_count++] = (RowGroup){.name = file->groups[row]};
            data->groups[g].count++;
        }
    }
    arena_adopt(arena, data->groups);
    for (size_t g = 0; g < data->group_count; g++) {
        data->groups[g].rows = ARENA_NEW(arena, DataRow, data->groups[g].count);
        data->groups[g].count = 0;
    }
    for (const Observations *file = data->files; file < data->files + data->paths.count; file++) {
        for (size_t row = 0; row < file->inputs.count; row++) {
            RowGroup *group = &data->groups[index_find_name(&names, file->groups[row])];
            group->rows[group->count++] = (DataRow){file, row};
        }
    }
    index_free(&names);
}

/* Only the model knows which of the named responses a row cannot do without. */
static void skip_incomplete_rows(const Condition *condition, Observations *file, Arena *arena) {
    size_t kept = 0, dimension = (size_t)file->inputs.dimension;
    double *values = ARENA_NEW(arena, double, file->inputs.count *dimension);
    for (size_t row = 0; row < file->inputs.count; row++) {
        LeftOut *left_out = &file->left_out;
        if (!responses_suffice(condition, points_row(&file->inputs, row), &(Error){0})) {
            if (left_out->missing++ == 0 || file->lines[row] < left_out->first_missing_line)
                left_out->first_missing_line = file->lines[row];
            continue;
        }
        memcpy(values + kept * dimension, points_row(&file->inputs, row), dimension * sizeof *values);
        file->lines[kept] = file->lines[row];
        file->candidates[kept] = file->candidates[row];
        file->groups[kept++] = file->groups[row];
    }
    file->inputs = (Points){kept, file->inputs.dimension, values};
}

bool data_load(Words operands, const Condition *condition, const FitRequest *request, Arena *arena, Data *data,
               Error *error) {
    *data = (Data){.is_grouped = request->data.group_header != NULL};
    if (!list_files(operands, arena, data, error) || !check_each_once(data->paths, error))
        return false;
    data->files = ARENA_NEW(arena, Observations, data->paths.count);
    for (size_t f = 0; f < data->paths.count; f++) {
        SourceFile file = {.name = data->paths.items[f]};
        if (!source_read(file.name, MAX_TABLE_BYTES, (Place){file.name, 0}, arena, &file, error) ||
            !observations_parse(&file, &request->data, arena, &data->files[f], error) ||
            !data_check(condition, request, &data->files[f], error))
            return false;
        if (request->data.skip_missing && condition->response_count > 0)
            skip_incomplete_rows(condition, &data->files[f], arena);
    }
    if (!request->data.group_header)
        return group_by_file(data, arena, error);
    group_by_column(data, arena);
    return true;
}
