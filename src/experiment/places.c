#include "experiment/places.h"

#include <math.h>

#include "base/text.h"

Places places_of(const char *const *names, int count, const char *const *axis, size_t axis_length, Arena *arena) {
    size_t *at = ARENA_NEW(arena, size_t, (size_t)count);
    for (int i = 0; i < count; i++)
        at[i] = (size_t)name_position(names[i], axis, axis_length);
    return (Places){(size_t)count, at};
}

void places_scatter(Places places, const double *values, double *row) {
    for (size_t i = 0; i < places.count; i++)
        row[places.at[i]] = values[i];
}

static void match_by_name(const Model *model, const Process *truth, const double *truth_values, double *values) {
    for (int q = 0; q < model->quantity_count; q++) {
        int position = name_position(model->quantity_names[q], truth->quantity_names, (size_t)truth->quantity_count);
        values[q] = position >= 0 ? truth_values[position] : NAN;
    }
}

void true_values_of_model(const Model *model, const Process *truth, const double *truth_values, double *values) {
    match_by_name(model, truth, truth_values, values);
    bool truth_is_member = false;
    for (int m = 0; model->kind == MODEL_ONE_OF && m < model->member_count; m++)
        truth_is_member |= equal(model->members[m]->name, truth->name);
    for (int m = 0; truth_is_member && m < model->member_count; m++) {
        const Model *member = model->members[m];
        values[0] = equal(member->name, truth->name);
        if (values[0] == 1)
            match_by_name(member, truth, truth_values, values + 1);
        values += 1 + member->quantity_count;
    }
}
