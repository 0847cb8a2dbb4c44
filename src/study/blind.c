#include "study/blind.h"

static bool is_blinded(InputRole role) {
    return !input_is_seen(role) && role != INPUT_RESPONSE;
}

static bool sees_all(const Condition *condition) {
    for (int i = 0; i < condition->target->dimension; i++)
        if (is_blinded(condition->roles[i]))
            return false;
    return true;
}

void blind_input(const Condition *condition, const double *x, double *seen) {
    for (int i = 0; i < condition->target->dimension; i++)
        seen[i] = is_blinded(condition->roles[i]) ? 0 : x[i];
}

Points blind_points(const Condition *condition, Points points, Arena *arena) {
    if (sees_all(condition))
        return points;
    size_t dimension = (size_t)points.dimension;
    double *values = ARENA_NEW(arena, double, points.count *dimension);
    for (size_t row = 0; row < points.count; row++)
        blind_input(condition, points_row(&points, row), values + row * dimension);
    return (Points){points.count, points.dimension, values};
}

const InputSpace *blind_space(const Condition *condition, const InputSpace *space, Arena *arena) {
    static const double zero = 0;
    if (!space || sees_all(condition))
        return space;
    InputSpace *seen = arena_copy(arena, space, 1, sizeof *space);
    if (!space->marginals) {
        seen->rows = blind_points(condition, space->rows, arena);
        return seen;
    }
    Distribution *marginals = arena_copy(arena, space->marginals, (size_t)space->dimension, sizeof *marginals);
    for (int i = 0; i < space->dimension; i++)
        if (is_blinded(condition->roles[i]))
            marginals[i] = (Distribution){DISTRIBUTION_DISCRETE, .count = 1, .values = &zero};
    seen->marginals = marginals;
    return seen;
}

Condition *blind_condition(const Condition *condition, Arena *arena) {
    Condition *seen = arena_copy(arena, condition, 1, sizeof *condition);
    seen->truth = NULL;
    seen->target = blind_space(condition, condition->target, arena);
    seen->candidate_space = blind_space(condition, condition->candidate_space, arena);
    return seen;
}
