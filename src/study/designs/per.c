#include "study/designs/per.h"

#include "base/nearest.h"
#include "study/axis.h"
#include "study/settings.h"

static bool is_discrete_and_given(const Condition *condition, int input) {
    const Distribution *marginals = condition->target->marginals;
    return condition->roles[input] == INPUT_GIVEN && !(marginals && has_continuous_part(&marginals[input]));
}

static bool mark_input(Loader *loader, const Item *name, Condition *condition) {
    const InputSpace *target = condition->target;
    for (int i = 0; i < target->dimension; i++)
        if (equal(name->text, target->names[i]))
            return (condition->splits_tracks[i] = is_discrete_and_given(condition, i)) ||
                   fail_at(loader->error, name->place,
                           "'per' keeps a track for each value of an input, so '%s' must be discrete and listed under "
                           "'given'",
                           excerpt(name->text).text);
    for (int i = 0; equal(name->text, "given") && i < target->dimension; i++)
        condition->splits_tracks[i] = is_discrete_and_given(condition, i);
    return equal(name->text, "given") || is_nothing(name->text) ||
           fail_unknown(loader->error, name->place, "input", name->text, target->names, (size_t)target->dimension);
}

static double count_tracks(const Condition *condition) {
    const InputSpace *target = condition->target;
    double crossed = 1;
    for (int i = 0; target->marginals && i < target->dimension; i++)
        crossed *= condition->splits_tracks[i] ? (double)axis_count(&target->marginals[i], 0) : 1;
    Index seen = {0};
    for (size_t row = 0; !target->marginals && row < target->rows.count && seen.count <= MAX_TRACKS; row++)
        track_number(condition, &seen, points_row(&target->rows, row));
    double count = target->marginals ? crossed : (double)seen.count;
    index_free(&seen);
    return count;
}

size_t track_number(const Condition *condition, Index *tracks, const double *x) {
    double key[MAX_INPUTS];
    for (int i = 0; i < condition->target->dimension; i++)
        key[i] = condition->splits_tracks[i] ? x[i] + 0.0 : 0;
    return index_add(tracks, key, (size_t)condition->target->dimension * sizeof *key);
}

bool per_read(Loader *loader, const DesignLines *design, Condition *condition) {
    condition->track_count = 1;
    if (!design->per)
        return true;
    for (size_t k = 0; k < list_length(design->per); k++)
        if (!mark_input(loader, list_item(design->per, k), condition))
            return false;
    double count = condition_has_role(condition, INPUT_GIVEN) ? count_tracks(condition) : 1;
    if (count > MAX_TRACKS)
        return fail_at(
            loader->error, design->place,
            "the design '%s' would keep more tracks than the limit of 1,000; name fewer inputs under 'per', or "
            "write 'per: none'",
            excerpt(condition->design_name).text);
    condition->track_count = (size_t)count;
    return true;
}
