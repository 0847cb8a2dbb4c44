#include "study/csv/observations.h"

#include "study/csv/table.h"
#include "study/source.h"

bool observations_parse(const SourceFile *file, const InputSpace *inputs, Arena *arena, Observations *observations,
                        Error *error) {
    size_t dimension = (size_t)inputs->dimension, columns[MAX_INPUTS + 1];
    const char *names[MAX_INPUTS + 1];
    memcpy(names, inputs->names, dimension * sizeof *names);
    names[dimension] = "y";
    Names wanted = {dimension + 1, names};
    Table table;
    Rows rows;
    if (!source_check(file, file->name, MAX_TABLE_BYTES, error) ||
        !table_open(file->text, file->name, wanted, arena, &table, columns, error) ||
        !table_require(&table, wanted, columns, error) ||
        !table_read(&table, columns, inputs->dimension + 1, arena, &rows, error))
        return false;
    size_t count = rows.points.count;
    double *points = ARENA_NEW(arena, double, count *dimension), *responses = ARENA_NEW(arena, double, count);
    for (size_t row = 0; row < count; row++) {
        memcpy(points + row * dimension, points_row(&rows.points, row), dimension * sizeof *points);
        responses[row] = points_row(&rows.points, row)[dimension];
    }
    *observations = (Observations){{count, inputs->dimension, points}, responses, rows.lines};
    return true;
}

bool observations_load(const char *path, const InputSpace *inputs, Arena *arena, Observations *observations,
                       Error *error) {
    SourceFile file = {.name = path};
    return source_read(path, MAX_TABLE_BYTES, (Place){path, 0}, arena, &file, error) &&
           observations_parse(&file, inputs, arena, observations, error);
}
