#include "study/compile/columns.h"

#include <math.h>

#include "base/number.h"
#include "study/compile/meaning.h"

const Columns *columns_find(Loader *loader, const Item *file, Names wanted, bool all) {
    Work work = {"columns", file->text, names_identity(loader, wanted), all};
    const Columns *known = recall(loader, work);
    if (known)
        return known;
    const SourceFile *source = loader_table_file(loader, file);
    Columns *columns = ARENA_NEW(&loader->scratch, Columns, 1);
    size_t *numbers = ARENA_NEW(&loader->scratch, size_t, wanted.count), count = 0;
    if (!source ||
        !table_open(source->text, source->name, wanted, &loader->scratch, &columns->table, numbers, loader->error) ||
        (all && !table_require(&columns->table, wanted, numbers, loader->error)))
        return NULL;
    const char **names = ARENA_NEW(loader->arena, const char *, wanted.count);
    for (size_t i = 0; i < wanted.count; i++) {
        if (numbers[i] != NOT_FOUND) {
            names[count] = wanted.names[i];
            numbers[count++] = numbers[i];
        }
    }
    columns->names = (Names){count, names};
    columns->numbers = numbers;
    return remember(loader, work, columns);
}

void columns_hint(const Columns *columns, Scope *scope) {
    const CsvTable *table = &columns->table;
    scope->hints[scope->hint_count++] = (Hint){table->place.file, table->header.names, table->header.count};
}

static bool find_weight_column(Loader *loader, const CsvTable *table, size_t *column) {
    *column = NOT_FOUND;
    for (size_t i = 0; i < table->header.count; i++) {
        const char *name = table->header.names[i];
        if (same_but_for_case(name, "target weight") || same_but_for_case(name, "target-weight") ||
            same_but_for_case(name, "target_weights"))
            return fail_at(loader->error, table->place, "rename the column '%s': weights go in 'target_weight'", name);
        if (!same_but_for_case(name, "target_weight"))
            continue;
        if (*column != NOT_FOUND)
            return fail_at(loader->error, table->place, "two columns are named 'target_weight'");
        *column = i;
    }
    return true;
}

static const double *read_weights(Loader *loader, const CsvTable *table, size_t count) {
    size_t column = 0;
    Rows written = {0};
    if (!find_weight_column(loader, table, &column) ||
        (column != NOT_FOUND && !table_read(table, &column, 1, &loader->scratch, &written, loader->error)))
        return NULL;
    double *weights = ARENA_NEW(loader->arena, double, count), total = 0;
    for (size_t i = 0; i < count; i++) {
        weights[i] = written.lines ? written.points.values[i] : 1;
        total += weights[i];
        if (written.lines && weights[i] < 0) {
            fail_at(loader->error, (Place){table->place.file, written.lines[i]},
                    "row %zu, column 'target_weight': %s is negative", i + 1, number_text(weights[i]).text);
            return NULL;
        }
    }
    if (!(total > 0 && isfinite(total))) {
        fail_at(loader->error, table->place, "the column 'target_weight' must have a finite sum above 0");
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        weights[i] /= total;
    return weights;
}

const Values *columns_read(Loader *loader, const Columns *columns, bool weighted) {
    const CsvTable *table = &columns->table;
    Work work = {"values", table->body.at, names_identity(loader, columns->names), weighted};
    const Values *known = recall(loader, work);
    if (known)
        return known;
    Rows rows;
    if (!table_read(table, columns->numbers, (int)columns->names.count, loader->arena, &rows, loader->error))
        return NULL;
    if (rows.points.count == 0) {
        fail_at(loader->error, table->place, "the table has no rows below its header");
        return NULL;
    }
    Values *values = ARENA_NEW(&loader->scratch, Values, 1);
    values->rows = rows.points;
    if (weighted && !(values->weights = read_weights(loader, table, rows.points.count)))
        return NULL;
    values->meaning = meaning_of_table(loader, columns->names.names, &rows.points, values->weights);
    return remember(loader, work, values);
}
