#include "study/roles.h"

#include "base/nearest.h"
#include "study/candidates.h"
#include "study/compile/spec.h"
#include "study/reading.h"

static size_t count_of(const Item *list) {
    return list ? list_length(list) : 0;
}

static const Item *listed(const Item *list, const char *name) {
    for (size_t i = 0; i < count_of(list); i++)
        if (equal(list_item(list, i)->text, name))
            return list_item(list, i);
    return NULL;
}

bool roles_read(Loader *loader, const Item *given, const Item *hidden) {
    size_t count = count_of(given) + count_of(hidden);
    if (count > MAX_INPUTS)
        return fail_at(loader->error, (given ? given : hidden)->place, "there are more inputs than the limit of %d",
                       MAX_INPUTS);
    const char **all = ARENA_NEW(&loader->scratch, const char *, count);
    for (size_t i = 0; i < count; i++) {
        bool is_given = i < count_of(given);
        const Item *name = is_given ? list_item(given, i) : list_item(hidden, i - count_of(given));
        if (!value_is_scalar(loader, name, is_given ? "given" : "hidden"))
            return false;
        if (!is_name(name->text))
            return fail_at(loader->error, name->place, "'%s' takes a list of inputs, such as [weight, age], not '%s'",
                           is_given ? "given" : "hidden", excerpt(name->text).text);
        if (!is_given && listed(given, name->text))
            return fail_at(loader->error, name->place, "'%s' cannot be both given and hidden",
                           excerpt(name->text).text);
        all[i] = name->text;
    }
    loader->given = given;
    loader->hidden = hidden;
    loader->names_with_roles = (Names){count, all};
    return true;
}

static void note_uses(Loader *loader, const Item *list, const InputNames *inputs) {
    for (size_t i = 0; i < count_of(list); i++) {
        const Item *name = list_item(list, i);
        if (names_have(inputs->names, name->text, equal)) {
            loader_note_use(loader, name, true, NULL);
            continue;
        }
        Error complaint = {.message = "there is no input of that name"};
        Nearest nearest = nearest_to(name->text, strlen(name->text));
        nearest_consider_all(&nearest, inputs->names.names, inputs->names.count);
        nearest_suggest(&nearest, &complaint);
        loader_note_use(loader, name, false, pool_intern(&loader->pool, complaint.message, strlen(complaint.message)));
    }
}

bool roles_assign(Loader *loader, const InputNames *inputs, Names of_model, Names of_design, Condition *condition) {
    note_uses(loader, loader->given, inputs);
    note_uses(loader, loader->hidden, inputs);
    for (size_t i = 0; i < inputs->names.count; i++) {
        const char *name = inputs->names.names[i];
        const Item *hidden = listed(loader->hidden, name);
        bool in_model = names_have(of_model, name, equal);
        if (hidden && in_model)
            return fail_at(loader->error, hidden->place,
                           "'%s' is hidden, so the model cannot use it; make it 'given' instead", excerpt(name).text);
        if (hidden)
            condition->roles[i] = INPUT_HIDDEN;
        else if (listed(loader->given, name))
            condition->roles[i] = INPUT_GIVEN;
        else if (inputs->columns && !in_model && !names_have(of_design, name, equal))
            condition->roles[i] = INPUT_TRUTH_ONLY;
    }
    return true;
}

/* A value that the input can take, at which the formulas should be valid. */
static double stand_in(const InputSpace *target, int input) {
    return target->marginals ? distribution_transform(&target->marginals[input], 0.5) : target->rows.values[input];
}

/* `space` with all the target's inputs: those that are `needed` from itself, and the others at one value. */
static const InputSpace *widened(Loader *loader, const InputSpace *space, const InputSpace *target, Names needed,
                                 Place place) {
    Work work = {"widened", space, target, (size_t)names_identity(loader, needed)};
    const InputSpace *known = recall(loader, work);
    size_t dimension = (size_t)target->dimension, rows = space->marginals ? 1 : space->rows.count;
    if (known || !spend(loader, rows * dimension, sizeof(Distribution), place))
        return known;
    double *values = ARENA_NEW(loader->arena, double, rows *dimension);
    Distribution *marginals = space->marginals ? ARENA_NEW(loader->arena, Distribution, dimension) : NULL;
    for (int i = 0; i < target->dimension; i++) {
        int own = names_have(needed, target->names[i], equal)
                      ? name_position(target->names[i], space->names, space->dimension)
                      : -1;
        for (size_t row = 0; row < rows; row++)
            values[row * dimension + (size_t)i] =
                own < 0 || marginals ? stand_in(target, i) : points_row(&space->rows, row)[own];
        if (marginals)
            marginals[i] = own < 0 ? (Distribution){DISTRIBUTION_DISCRETE, .count = 1, .values = values + i}
                                   : space->marginals[own];
    }
    InputSpace *wide = arena_copy(loader->arena, space, 1, sizeof *space);
    wide->dimension = target->dimension;
    wide->names = target->names;
    wide->marginals = marginals;
    if (!marginals)
        wide->rows = (Points){rows, target->dimension, values};
    return remember(loader, work, wide);
}

bool roles_make_candidates(Loader *loader, const Item *written, const InputNames *inputs, Condition *condition,
                           const char **meaning) {
    const InputSpace *target = condition->target, *space = target;
    bool both_tables = !target->marginals && (!written || written->kind == ITEM_SCALAR);
    bool all_needed = !condition_has_role(condition, INPUT_GIVEN) && !condition_has_role(condition, INPUT_HIDDEN);
    if (!written && (both_tables || all_needed))
        return true;
    const char **names = ARENA_NEW(loader->arena, const char *, (size_t)target->dimension);
    Names needed = {0, names};
    for (int i = 0; i < target->dimension; i++)
        if (condition->roles[i] != INPUT_HIDDEN && (condition->roles[i] != INPUT_GIVEN || both_tables))
            names[needed.count++] = inputs->names.names[i];
    if (written) {
        if (needed.count == 0)
            return fail_at(loader->error, written->place,
                           "every input is given or hidden, so there can be no candidates");
        const Space *read = inputs_for_candidates(loader, written, inputs, needed);
        if (!read)
            return false;
        condition->candidate_space = space = &read->space;
        *meaning = read->meaning;
    }
    if (needed.count < inputs->names.count &&
        !(condition->candidate_space = widened(loader, space, target, needed, condition->place)))
        return false;
    if (written && !candidates_cover_target(condition))
        condition->feasible = condition->candidate_space;
    return true;
}

/* Each value of an ignored input would only repeat the other candidates, unless repeats are what is lacking. */
static bool leave_out_ignored(Loader *loader, const InputNames *inputs, Condition *condition) {
    const InputSpace *space = candidates_space(condition);
    if (!space->marginals || !condition->repeats || !condition_has_role(condition, INPUT_IGNORED))
        return true;
    const char **names = ARENA_NEW(&loader->scratch, const char *, (size_t)space->dimension);
    Names needed = {0, names};
    for (int i = 0; i < space->dimension; i++)
        if (condition->roles[i] == INPUT_CHOSEN || condition->roles[i] == INPUT_TRUTH_ONLY ||
            input_is_response(condition->roles[i]))
            names[needed.count++] = inputs->names.names[i];
    return (condition->candidate_space = widened(loader, space, condition->target, needed, condition->place)) != NULL;
}

bool roles_settle(Loader *loader, const InputNames *inputs, Condition *condition) {
    DesignMethod method = condition->design->method;
    bool by_model[MAX_INPUTS] = {0}, by_protocol[MAX_INPUTS] = {0};
    mark_model_inputs(condition, by_model);
    mark_protocol_inputs(condition, by_protocol);
    for (int i = 0; i < condition->target->dimension; i++) {
        bool compares = method == PICKS_BY_MODEL || method == PICKS_BY_FORMULA;
        bool read = method == PICKS_BY_MODEL ? by_model[i] : by_protocol[i];
        condition->distinguished[i] =
            compares ? read && input_is_seen(condition->roles[i]) : !input_is_response(condition->roles[i]);
        if (compares && condition->roles[i] == INPUT_CHOSEN && !by_model[i] && !by_protocol[i] &&
            input_varies(candidates_space(condition), i))
            condition->roles[i] = INPUT_IGNORED;
    }
    return leave_out_ignored(loader, inputs, condition);
}
