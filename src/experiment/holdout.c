#include "experiment/holdout.h"

#include <string.h>

#include "study/candidates.h"

Holdout holdout_make(const Condition *condition, Arena *arena) {
    bool *rows = condition->holdout > 0 ? ARENA_NEW(arena, bool, condition->target->rows.count) : NULL;
    return (Holdout){condition, rows, .target = condition->target};
}

/* With weights that sum to 1. */
static const InputSpace *marked_rows(const InputSpace *table, const bool *held_out, Arena *arena) {
    size_t dimension = (size_t)table->dimension, count = 0;
    double *values = ARENA_NEW(arena, double, table->rows.count *dimension), total = 0;
    double *weights = ARENA_NEW(arena, double, table->rows.count);
    for (size_t row = 0; row < table->rows.count; row++) {
        if (!held_out[row])
            continue;
        memcpy(values + count * dimension, points_row(&table->rows, row), dimension * sizeof *values);
        total += weights[count++] = table->row_weights[row];
    }
    for (size_t row = 0; row < count; row++)
        weights[row] = total > 0 ? weights[row] / total : 1 / (double)count;
    InputSpace *target = arena_copy(arena, table, 1, sizeof *table);
    target->rows = (Points){count, table->dimension, values};
    target->row_weights = weights;
    return target;
}

/* Each row is taken with the chance that leaves every set of rows equally likely. */
void holdout_split(Holdout *holdout, StreamKey key) {
    const InputSpace *table = holdout->condition->target;
    size_t rows = table->rows.count, wanted = holdout_count(holdout->condition);
    Stream stream;
    stream_open(&stream, key, "holdout", NULL);
    for (size_t row = 0; row < rows; row++) {
        holdout->rows[row] = wanted == rows - row || stream_uniform(&stream) * (double)(rows - row) < (double)wanted;
        wanted -= holdout->rows[row];
    }
    arena_free(&holdout->arena);
    holdout->target = marked_rows(table, holdout->rows, &holdout->arena);
}
