#include "study/compile/draws.h"

#include "study/compile/priors.h"

static bool is_written_number(const Formula *formula) {
    for (int i = 0; i < formula->count; i++)
        if (formula->terms[i].kind == TERM_NAME)
            return false;
    return true;
}

/* The parameters, and the names that would be ambiguous as columns. An override goes before the table. */
static Names wanted_names(Loader *loader, const Spec *truth, const InputNames *inputs) {
    const char **names = ARENA_NEW(&loader->scratch, const char *, truth->line_count + truth->free_names.count);
    size_t count = 0;
    for (const Line *line = truth->lines; line < truth->lines + truth->line_count; line++)
        if (line->kind == LINE_DEFINITION && !line->overridden &&
            (is_prior(&line->parsed->formula) || is_written_number(&line->parsed->formula)))
            names[count++] = line->name;
    for (size_t i = 0; i < truth->free_names.count; i++)
        if (inputs->columns || !names_have(inputs->names, truth->free_names.names[i], same_but_for_case))
            names[count++] = truth->free_names.names[i];
    return names_union(loader, (Names){count, names}, (Names){0});
}

static bool check_unambiguous(Loader *loader, const Spec *truth, const InputNames *inputs, const Draws *draws) {
    for (size_t i = 0; inputs->columns && i < draws->names.count; i++)
        if (names_have(inputs->names, draws->names.names[i], same_but_for_case))
            return fail_at(loader->error, truth->draws->place, "'%s' is a column of both the inputs and the draws",
                           excerpt(draws->names.names[i]).text);
    for (const Line *line = truth->lines; line < truth->lines + truth->line_count; line++)
        if (line->kind == LINE_DEFINITION && !is_prior(&line->parsed->formula) && draws_column(draws, line->name) >= 0)
            return fail_at(loader->error, line->place,
                           "'%s' is both defined here and a column of '%s'; remove one, or fix it with truth.%s",
                           excerpt(line->name).text, excerpt(truth->draws->text).text, excerpt(line->name).text);
    return true;
}

bool draws_read(Loader *loader, const Spec *truth, const InputNames *inputs, Draws *draws) {
    *draws = (Draws){0};
    if (!truth->draws)
        return true;
    draws->columns = columns_find(loader, truth->draws, wanted_names(loader, truth, inputs), false);
    if (!draws->columns)
        return false;
    draws->names = draws->columns->names;
    if (draws->names.count > MAX_PARAMETERS)
        return fail_at(loader->error, truth->draws->place, "the draws give more parameters than the limit of %d",
                       MAX_PARAMETERS);
    if (!check_unambiguous(loader, truth, inputs, draws))
        return false;
    return draws->names.count == 0 || (draws->values = columns_read(loader, draws->columns, false)) != NULL;
}

int draws_column(const Draws *draws, const char *name) {
    return name_position(name, draws->names.names, draws->names.count);
}

Distribution draws_distribution(Loader *loader, const Draws *draws, int column) {
    const Points *rows = &draws->values->rows;
    Work work = {"column", draws->values, .number = (size_t)column};
    const double *known = recall(loader, work);
    if (!known) {
        double *values = ARENA_NEW(loader->arena, double, rows->count);
        for (size_t i = 0; i < rows->count; i++)
            values[i] = points_row(rows, i)[column];
        known = remember(loader, work, values);
    }
    return (Distribution){.kind = DISTRIBUTION_DISCRETE, .count = rows->count, .values = known};
}
