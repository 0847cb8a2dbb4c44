#include "experiment/holdout.h"

#include <string.h>

#include "study/candidates.h"

/* Each row is taken with the chance that leaves every set of rows equally likely. */
void holdout_split(const Condition *condition, StreamKey key, bool *held_out) {
    size_t rows = condition->target->rows.count, wanted = holdout_count(condition);
    Stream stream;
    stream_open(&stream, key, "holdout", NULL);
    for (size_t row = 0; row < rows; row++) {
        held_out[row] = wanted == rows - row || stream_uniform(&stream) * (double)(rows - row) < (double)wanted;
        wanted -= held_out[row];
    }
}

InputSpace holdout_target(const InputSpace *table, const bool *held_out, Arena *arena) {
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
    InputSpace target = *table;
    target.rows = (Points){count, table->dimension, values};
    target.row_weights = weights;
    return target;
}
