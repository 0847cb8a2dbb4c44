#include "experiment/chance_inputs.h"

#include <string.h>

#include "stats/weighted.h"

ChanceInputs chance_inputs_make(const Condition *condition, const bool *held_out, Arena *arena) {
    ChanceInputs inputs = {condition, condition_has_role(condition, INPUT_GIVEN),
                           condition_has_role(condition, INPUT_HIDDEN), .held_out = held_out};
    if (inputs.has_given || inputs.has_hidden)
        inputs.target = target_make(condition->target, arena);
    return inputs;
}

void chance_inputs_reset(ChanceInputs *inputs, StreamKey key) {
    if (inputs->has_given)
        stream_open(&inputs->given, key, "given", NULL);
    if (inputs->has_hidden)
        stream_open(&inputs->hidden, key, "hidden", NULL);
}

/* With no `like`, any row will do that is not held out. */
static double weight_of_row(const ChanceInputs *inputs, size_t row, const double *like) {
    const InputSpace *table = inputs->condition->target;
    for (int i = 0; like && i < table->dimension; i++)
        if (input_is_seen(inputs->condition->roles[i]) && points_row(&table->rows, row)[i] != like[i])
            return 0;
    return inputs->held_out && inputs->held_out[row] ? 0 : table->row_weights[row];
}

/* Where no such row has any weight, from the whole table. */
static void draw_row(const ChanceInputs *inputs, Stream *stream, const double *like, double *x) {
    const Points *rows = &inputs->condition->target->rows;
    double *weights = NEW(double, rows->count), total = 0;
    for (size_t row = 0; row < rows->count; row++)
        total += weights[row] = weight_of_row(inputs, row, like);
    if (total == 0) {
        target_draw(&inputs->target, stream, x);
    } else {
        size_t row = weighted_pick(rows->count, weights, total * stream_uniform(stream));
        memcpy(x, points_row(rows, row), (size_t)rows->dimension * sizeof *x);
    }
    deallocate(weights);
}

void chance_inputs_draw_given(ChanceInputs *inputs, size_t step, double *x) {
    stream_seek(&inputs->given, step);
    if (inputs->held_out)
        draw_row(inputs, &inputs->given, NULL, x);
    else
        target_draw(&inputs->target, &inputs->given, x);
}

void chance_inputs_draw_hidden(ChanceInputs *inputs, size_t step, double *x) {
    const Condition *condition = inputs->condition;
    double drawn[MAX_INPUTS];
    stream_seek(&inputs->hidden, step);
    if (condition->target->marginals)
        target_draw(&inputs->target, &inputs->hidden, drawn);
    else
        draw_row(inputs, &inputs->hidden, x, drawn);
    for (int i = 0; i < condition->target->dimension; i++)
        if (condition->roles[i] == INPUT_HIDDEN)
            x[i] = drawn[i];
}
